#include "bridges/notices/folder.hpp"

#include <algorithm>

#include "platform/formats/bytes.hpp"
#include "schema/limits.hpp"

namespace meshledger::notices {

namespace fs = std::filesystem;

void Folder::add_due(Commit commit) const {
  create_private_folder(due());
  write_file(due() / fmt::format("{}.{}", commit.start.index, commit.end.index), "");
}

bool Folder::has_due() const {
  std::error_code absent;
  return !fs::is_empty(due(), absent) && !absent;
}

std::vector<Commit> Folder::take_due() const {
  std::vector<Commit> commits;
  for (const auto& file : fs::directory_iterator{due()}) {
    const auto name = file.path().filename().string();
    const auto start = from_decimal<std::uint64_t>(name.substr(0, name.find('.')));
    const auto end = from_decimal<std::uint64_t>(name.substr(name.find('.') + 1));
    if (fs::remove(file) && start && end) commits.push_back({.start = {*start}, .end = {*end}});
  }
  std::ranges::sort(commits, {}, &Commit::start);
  return commits;
}

void Folder::note_failure(std::string_view channel, std::string_view cause) const {
  // Never its parents, since the ledger may have been deleted meanwhile.
  fs::create_directory(state());
  replace_file(failure_file(channel), cause);
}

void Folder::note_success(std::string_view channel) const { fs::remove(failure_file(channel)); }

std::optional<Folder::Failure> Folder::last_failure(std::string_view channel) const {
  const auto time = written_at(failure_file(channel));
  if (!time) return std::nullopt;
  return Failure{.time = *time, .cause = read_file(failure_file(channel), limits::log_line_bytes)};
}

Path Folder::failure_file(std::string_view channel) const {
  return state() / fmt::format("{}.failure", channel);
}

}  // namespace meshledger::notices
