#include "approvals/checkpoints/witness_memory.hpp"

#include <stdexcept>

#include <fcntl.h>
#include <fmt/ranges.h>

#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

/// The id comes from a policy, so it is no safe name for a folder until it has been encoded.
Path memories_of(const Path& git_folder, const LedgerId& ledger) {
  return git_folder / "meshledger/witnessed" / sha256({ledger.str()}).hex().substr(0, 16);
}

}  // namespace

WitnessMemory::WitnessMemory(const Path& git_folder, VerifierKey key)
    : key_{std::move(key)}, folder_{memories_of(git_folder, key_.ledger()) / key_.key.hex()} {}

std::vector<WitnessMemory> WitnessMemory::all_in(const Path& git_folder, const LedgerId& ledger) {
  std::vector<WitnessMemory> memories;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator{memories_of(git_folder, ledger), absent}) {
    if (const auto key = PublicKey::of_hex(entry.path().filename().string())) {
      memories.emplace_back(git_folder,
                            VerifierKey{.name = Checkpoint::origin_of(ledger), .key = *key});
    }
  }
  return memories;
}

FileLock WitnessMemory::lock() const {
  create_directories(folder_);
  return {Descriptor::open(folder_, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

std::optional<Checkpoint> WitnessMemory::checkpoint() const {
  if (!exists(checkpoint_file())) return std::nullopt;
  if (auto checkpoint = key_.try_to_open(read(checkpoint_file()))) return checkpoint;
  throw std::runtime_error{
      fmt::format("this clone's copy of the ledger's last checkpoint is damaged; to trust what the "
                  "remote shows next, as a new clone would, delete {}",
                  folder_.string())};
}

std::set<std::string> WitnessMemory::restores() const {
  const auto ids = git::lines_in(read("restores"));
  return {ids.begin(), ids.end()};
}

std::optional<std::string> WitnessMemory::commit() const {
  auto id = read("commit");
  if (id.empty() || !from_hex(id)) return std::nullopt;
  return id;
}

void WitnessMemory::keep_checkpoint(const std::string& note) const {
  write(checkpoint_file(), note);
}

void WitnessMemory::keep_restores(const std::set<std::string>& ids) const {
  write("restores", fmt::to_string(fmt::join(ids, "\n")));
}

void WitnessMemory::keep_commit(const std::string& commit) const { write("commit", commit); }

Path WitnessMemory::keep_disputed(const std::string& note) const {
  write("disputed", note);
  return folder_ / "disputed";
}

std::string WitnessMemory::read(const Path& file) const {
  return exists(folder_ / file) ? read_file(folder_ / file, limits::note_bytes) : "";
}

void WitnessMemory::write(const Path& file, const std::string& content) const {
  if (read(file) != content) replace_file(folder_ / file, content);
}

}  // namespace meshledger::approvals
