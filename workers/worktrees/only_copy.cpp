#include "workers/worktrees/only_copy.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "platform/git/submodules.hpp"
#include "platform/os/file_digest.hpp"
#include "workers/worktrees/local_files.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

using Finding = std::optional<std::string>;

bool is_among(const Path& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name.native()) > 0;
}

/// Whether a tool makes it from what is committed. CACHEDIR.TAG is how Cargo, pytest and others say
/// so of a folder. A name such as `build` proves nothing, since people put their own files there.
bool is_generated(const fs::directory_entry& entry) {
  const auto& path = entry.path();
  if (entry.is_directory()) {
    return is_among(path.filename(), {"node_modules", "__pycache__", ".next", ".gradle", ".tox"}) ||
           path.extension() == ".egg-info" || fs::exists(path / "CACHEDIR.TAG") ||
           fs::exists(path / "pyvenv.cfg") || fs::exists(path / "CMakeCache.txt");
  }
  // OpenCode installs its plugin library in any such folder that it reads.
  if (path.parent_path().filename() == ".opencode")
    return is_among(path.filename(),
                    {".gitignore", "package.json", "package-lock.json", "bun.lock"});
  return is_among(path.extension(), {".o", ".pyc", ".class", ".tsbuildinfo"});
}

bool are_alike(const Path& one, const Path& other) {
  std::error_code absent;
  if (!fs::exists(other, absent) || fs::equivalent(one, other, absent)) return false;
  const auto digest = digest_of_file(one);
  return digest && digest == digest_of_file(other);
}

class OnlyCopySearch {
 public:
  /// `name` leads from the top of the worktree to `checkout`.
  OnlyCopySearch(git::Checkout checkout, git::Checkout home, Path name,
                 const std::vector<Path>& valued)
      : checkout_{std::move(checkout)},
        home_{std::move(home)},
        name_{std::move(name)},
        valued_{valued},
        copies_{checkout_} {
    for (const auto& entry : checkout_.index()) index_.emplace(entry.path, entry);
  }

  Finding run() {
    const auto uncommitted = copies_.without_copies(checkout_.uncommitted());
    if (auto found = uncommitted.empty() ? in_folder({}) : uncommitted_changes(uncommitted.front()))
      return found;
    return in_stored_repositories(checkout_.git_folder() / "modules");
  }

 private:
  Finding uncommitted_changes(const std::string& path) const {
    return fmt::format("{} has uncommitted changes", (name_ / path).string());
  }

  Finding in_folder(const Path& folder) {
    for (const auto& entry : fs::directory_iterator{checkout_.top() / folder}) {
      const auto path = (folder / entry.path().filename()).string();
      if (path == ".git" || entry.is_symlink()) continue;
      if (auto found = in_entry(entry, path)) return found;
    }
    return std::nullopt;
  }

  Finding in_entry(const fs::directory_entry& entry, const std::string& path) {
    if (const auto tracked = index_.find(path); tracked != index_.end()) {
      if (entry.is_directory()) return in_submodule(path);
      const bool is_changed = tracked->second.is_unwatched && !checkout_.matches(tracked->second);
      return is_changed ? uncommitted_changes(path) : std::nullopt;
    }
    if ((is_generated(entry) || copies_.is_from_setup(path)) && !tracks_any_in(path) &&
        !is_valued(entry.path()))
      return std::nullopt;
    if (entry.is_directory()) return in_folder(path);
    if (!entry.is_regular_file()) return std::nullopt;

    const auto original = home_.top() / path;
    if ((copies_.is_untouched(path) && fs::exists(original)) || are_alike(entry.path(), original))
      return std::nullopt;
    return fmt::format("git ignores {}, and this is the only copy", (name_ / path).string());
  }

  Finding in_submodule(const std::string& path) {
    const auto submodule = checkout_.at(path);
    if (!submodule.exists()) return in_folder(path);
    examined_.insert(fs::canonical(submodule.git_folder()));
    if (const auto commit =
            git::unshared_commit(submodule.git(), {"--all", "--reflog"}, home_.at(path))) {
      return fmt::format("the submodule {} has the only copy of the commit {}",
                         (name_ / path).string(), *commit);
    }
    return OnlyCopySearch{submodule, home_.at(path), name_ / path, valued_}.run();
  }

  /// Git keeps a submodule's repository after its files are gone, and deletes it with the worktree.
  Finding in_stored_repositories(const Path& folder) const {
    if (!fs::is_directory(folder) || examined_.contains(fs::canonical(folder))) return std::nullopt;
    if (!fs::is_regular_file(folder / "HEAD")) {
      for (const auto& entry : fs::directory_iterator{folder}) {
        if (auto found = in_stored_repositories(entry.path())) return found;
      }
      return std::nullopt;
    }
    const auto twin = home_.at(folder.lexically_relative(checkout_.git_folder() / "modules"));
    if (const auto commit = git::unshared_commit(checkout_.git(), {"--all", "--reflog"}, twin,
                                                 {"--git-dir=" + folder.string(), "--work-tree=."}))
      return fmt::format("{} has the only copy of the commit {}", folder.string(), *commit);
    return in_stored_repositories(folder / "modules");
  }

  bool tracks_any_in(const std::string& folder) const {
    const auto next = index_.lower_bound(folder + '/');
    return next != index_.end() && next->first.starts_with(folder + '/');
  }

  bool is_valued(const Path& ours) const {
    return std::ranges::any_of(
        valued_, [&](const Path& kept) { return is_within(ours, kept) || is_within(kept, ours); });
  }

  git::Checkout checkout_;
  git::Checkout home_;
  Path name_;
  const std::vector<Path>& valued_;
  LocalFiles copies_;
  std::map<std::string, git::Checkout::Entry> index_;
  /// The git folders of the submodules that are checked out.
  std::set<Path> examined_;
};

}  // namespace

std::optional<std::string> only_copy_in(const git::Checkout& worktree, const git::Checkout& home,
                                        const std::vector<Path>& valued) {
  return OnlyCopySearch{worktree, home, {}, valued}.run();
}

std::optional<std::string> only_copy_in_unfinished(const git::Checkout& worktree) {
  const auto files = worktree.git().paths({"ls-tree", "-r", "--name-only", "-z", "HEAD"});
  const std::set committed(files.begin(), files.end());
  for (const auto& entry : fs::recursive_directory_iterator{worktree.top()}) {
    const auto path = entry.path().lexically_relative(worktree.top()).string();
    if (entry.is_regular_file() && path != ".git" && !committed.contains(path))
      return fmt::format("{} has uncommitted changes", path);
  }
  return std::nullopt;
}

}  // namespace meshledger::workers
