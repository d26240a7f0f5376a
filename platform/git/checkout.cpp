#include "platform/git/checkout.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <sstream>

#include "platform/limits.hpp"

namespace meshledger::git {

bool Checkout::exists() const {
  std::error_code absent;
  return std::filesystem::exists(top_ / ".git", absent);
}

Path Checkout::git_folder() const { return git_({"rev-parse", "--absolute-git-dir"}); }

bool Checkout::has_index() const { return std::filesystem::exists(git_folder() / "index"); }

bool Checkout::is_merging() const { return std::filesystem::exists(git_folder() / "MERGE_HEAD"); }

std::vector<Checkout::Entry> Checkout::index() const {
  std::vector<Entry> entries;
  // Each line is "TAG MODE OBJECT STAGE\tPATH".
  for (const auto& line : git_.paths({"ls-files", "--stage", "-v", "-z"})) {
    const auto tab = line.find('\t');
    constexpr auto object = std::string_view{"H 100644 "}.size();
    entries.push_back({.path = line.substr(tab + 1),
                       .object = line.substr(object, line.find(' ', object) - object),
                       .is_submodule = line.substr(2).starts_with("160000"),
                       .is_unmerged = line[tab - 1] != '0',
                       .is_unwatched = line.front() != 'H' && line.front() != 'M'});
  }
  return entries;
}

void Checkout::copy_index_to(const Path& folder) const {
  for (const auto& entry : std::filesystem::directory_iterator{git_folder()}) {
    const auto& file = entry.path();
    const auto name = file.filename().string();
    if (name != "index" && !name.starts_with("sharedindex.")) continue;
    // The copy keeps the time by which git tells whether an entry can be trusted.
    const auto time = last_write_time(file);
    copy_file(file, folder / name);
    last_write_time(folder / name, time);
  }
}

Git::Words Checkout::untracked() const {
  return git_.paths({"ls-files", "--others", "--exclude-standard", "-z"});
}

Git::Words Checkout::uncommitted() const {
  auto paths = git_.paths({"status", "--porcelain", "--no-renames", "--untracked-files=all",
                           "--ignore-submodules=none", "-z"});
  for (auto& path : paths) path.erase(0, std::string_view{"XY "}.size());
  return paths;
}

Checkout::Status Checkout::status() const {
  constexpr std::string_view head = "# branch.oid ";
  Status status;
  for (const auto& line :
       git_.paths({"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames",
                   "--untracked-files=all", "--ignore-submodules=all", "-z"})) {
    if (line.starts_with(head) && !line.ends_with("(initial)"))
      status.head = line.substr(head.size());
    if (line.starts_with('#')) continue;
    // So many fields stand before the path of a changed, an unmerged and an untracked file.
    const std::map<char, int> fields{{'1', 8}, {'u', 10}, {'?', 1}};
    std::size_t start = 0;
    for (auto rest = fields.at(line.front()); rest > 0; --rest) start = line.find(' ', start) + 1;
    status.uncommitted.push_back(line.substr(start));
  }
  return status;
}

Git::Words Checkout::without_ignored(const Git::Words& paths) const {
  return for_paths(
      {"ls-files", "--cached", "--others", "--exclude-standard", "--deduplicate", "-z"}, paths);
}

Git::Words Checkout::changed_since(const std::string& commit) const {
  return git_.paths(
      {"diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit, "--"});
}

bool Checkout::matches(const Entry& entry) const {
  return git_({"hash-object", "--", entry.path}) == entry.object;
}

Git::Words Checkout::for_paths(const Git::Words& command, const Git::Words& paths) const {
  Git::Words printed;
  for (std::span rest{paths}; !rest.empty();) {
    const auto part = rest.first(std::min(rest.size(), limits::paths_per_command));
    rest = rest.subspan(part.size());
    std::ranges::move(
        git_.paths(concatenated({command, {"--"}, Git::Words(part.begin(), part.end())})),
        std::back_inserter(printed));
  }
  return printed;
}

Git::Words lines_in(const std::string& output) {
  Git::Words lines;
  std::istringstream stream{output};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Git::Words concatenated(std::initializer_list<Git::Words> parts) {
  Git::Words words;
  for (const auto& part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

}  // namespace meshledger::git
