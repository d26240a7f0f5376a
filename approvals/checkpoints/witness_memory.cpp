#include "approvals/checkpoints/witness_memory.hpp"

#include <algorithm>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/ranges.h>

#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {

/// The id comes from a policy, so it is no safe name for a folder until it has been hashed.
WitnessMemory::WitnessMemory(const Path& git_folder, const LedgerId& ledger)
    : folder_{git_folder / "meshledger/witnessed" / sha256({ledger.str()}).hex().substr(0, 16)} {}

bool WitnessMemory::has_others() const {
  const auto name = checkpoint_file().filename();
  return std::ranges::any_of(
      std::filesystem::directory_iterator{folder_.parent_path()},
      [&](const Path& other) { return other != folder_ && exists(other / name); });
}

FileLock WitnessMemory::lock() const {
  create_directories(folder_);
  return {Descriptor::open(folder_, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

std::optional<VerifierKey> WitnessMemory::key() const {
  const auto opened = open();
  return opened ? std::optional{opened->second} : std::nullopt;
}

std::optional<Checkpoint> WitnessMemory::checkpoint() const {
  const auto opened = open();
  return opened ? std::optional{opened->first} : std::nullopt;
}

std::optional<std::pair<Checkpoint, VerifierKey>> WitnessMemory::open() const {
  if (!exists(checkpoint_file())) return std::nullopt;
  for (const auto& line : git::lines_in(read("keys"))) {
    const auto key = VerifierKey::try_to_parse(line);
    if (const auto opened = key ? key->try_to_open(read(checkpoint_file())) : std::nullopt;
        key && opened)
      return std::pair{*opened, *key};
  }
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

void WitnessMemory::keep_checkpoint(const std::string& note, const VerifierKey& key) const {
  // Earlier keys stay, so that the checkpoint opens wherever this is cut short.
  if (const auto keys = read("keys"); keys.find(key.text()) == std::string::npos)
    write("keys", key.text() + '\n' + keys);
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
  return content_if_any(folder_ / file, limits::note_bytes);
}

void WitnessMemory::write(const Path& file, const std::string& content) const {
  if (read(file) != content) replace_file(folder_ / file, content);
}

}  // namespace meshledger::approvals
