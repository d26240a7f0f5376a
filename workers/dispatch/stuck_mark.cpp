#include "workers/dispatch/stuck_mark.hpp"

#include <fstream>

namespace meshledger::workers {
namespace {

Path stuck_mark_in(const AttemptFolder& folder) { return folder.path / "stuck"; }

}  // namespace

void mark_stuck(const AttemptFolder& folder, const std::optional<std::string>& call) {
  if (std::error_code absent; !call) {
    std::filesystem::remove(stuck_mark_in(folder), absent);
  } else {
    std::ofstream{stuck_mark_in(folder)} << *call;
  }
}

std::optional<StuckMark> stuck_mark_of(const AttemptFolder& folder) {
  const auto since = written_at(stuck_mark_in(folder));
  if (!since) return std::nullopt;
  std::string call;
  std::getline(std::ifstream{stuck_mark_in(folder)}, call, '\0');
  return StuckMark{.call = std::move(call), .since = *since};
}

}  // namespace meshledger::workers
