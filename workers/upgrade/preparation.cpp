#include "workers/upgrade/preparation.hpp"

#include <algorithm>
#include <vector>

#include <fcntl.h>

#include "platform/formats/terminal.hpp"
#include "workers/upgrade/controls.hpp"

namespace meshledger::workers {
namespace {

constexpr std::uint64_t first_format_with_handover = 2;

/// The log's index is of another version, so the locks are all that there is to go by.
std::vector<AttemptFolder> supervised_folders(const Path& ledger) {
  std::vector<AttemptFolder> supervised;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator{AttemptFolder::all_in(ledger), absent}) {
    AttemptFolder folder{ledger, AttemptId{entry.path().filename().string()}};
    if (exists(folder.lock(), absent) &&
        !FileLock::try_to_take(Descriptor::open(folder.lock(), O_RDONLY)))
      supervised.push_back(std::move(folder));
  }
  return supervised;
}

}  // namespace

void prepare_supervisors_for_upgrade(const Path& ledger, std::uint64_t stored_format) {
  const auto supervised = supervised_folders(ledger);
  if (stored_format >= first_format_with_handover) {
    std::ranges::for_each(supervised, request_controls);
    return;
  }
  // A supervisor without an outbox has not begun. It is of this release, and waits for the upgrade.
  const auto at_work = std::ranges::count_if(
      supervised, [](const AttemptFolder& folder) { return exists(folder.outbox()); });
  if (at_work == 0) return;
  throw UpgradeBlocked{fmt::format(
      "meshledger 0.1.0 is still running {}, which upgrading the ledger would kill; try again "
      "when that work has ended, or cancel it through a server of 0.1.0",
      counted(static_cast<std::size_t>(at_work), "worker"))};
}

}  // namespace meshledger::workers
