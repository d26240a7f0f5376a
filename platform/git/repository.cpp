#include "platform/git/repository.hpp"

#include <climits>

#include <boost/algorithm/string/trim.hpp>

namespace meshledger::git {
namespace {

namespace fs = std::filesystem;

/// Where a file that holds `prefix` and a path points.
Path target_of(const Path& file, std::string_view prefix) {
  auto line = boost::trim_copy(read_file(file, PATH_MAX));
  if (line.starts_with(prefix)) line.erase(0, prefix.size());
  return fs::weakly_canonical(file.parent_path() / line);
}

/// Not every `.git` is git's: Codex's sandbox leaves empty ones about while it runs, in /tmp too.
bool is_top(const Path& folder) {
  const auto dot_git = folder / ".git";
  std::error_code absent;
  return fs::exists(dot_git / "HEAD", absent) || (fs::file_size(dot_git, absent) > 0 && !absent);
}

}  // namespace

std::optional<std::string> path_within(const Path& top, const Path& file) {
  const auto relative = fs::weakly_canonical(file).lexically_relative(top);
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return relative.string();
}

Path own_git_folder_of(const Path& top) {
  const auto dot_git = top / ".git";
  return fs::is_directory(dot_git) ? fs::canonical(dot_git) : target_of(dot_git, "gitdir: ");
}

std::optional<Path> git_folder_of(const Path& directory) {
  const auto top = top_of(directory);
  if (!top) return std::nullopt;
  const auto own = own_git_folder_of(*top);
  return fs::exists(own / "commondir") ? target_of(own / "commondir", "") : own;
}

Path main_worktree_for(const Path& git_folder) {
  return git_folder.filename() == ".git" ? git_folder.parent_path() : git_folder;
}

std::optional<Path> main_worktree_of(const Path& directory) {
  const auto folder = git_folder_of(directory);
  return folder ? std::optional{main_worktree_for(*folder)} : std::nullopt;
}

std::optional<Path> top_of(const Path& directory) {
  for (auto folder = fs::weakly_canonical(directory);; folder = folder.parent_path()) {
    if (is_top(folder)) return folder;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

}  // namespace meshledger::git
