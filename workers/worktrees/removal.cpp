#include "workers/worktrees/removal.hpp"

#include <climits>
#include <stdexcept>

#include <boost/algorithm/string/trim.hpp>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/formats/shell_words.hpp"
#include "platform/git/branches.hpp"
#include "platform/git/repository.hpp"
#include "workers/worktrees/merged.hpp"
#include "workers/worktrees/only_copy.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

Path repository_behind(const git::Checkout& worktree) {
  if (!fs::is_regular_file(worktree.top() / ".git"))
    throw std::runtime_error{"it is no longer a git worktree"};
  try {
    const auto own = worktree.git_folder();
    const auto known_as = own / boost::trim_copy(read_file(own / "gitdir", PATH_MAX));
    if (fs::equivalent(known_as, worktree.top() / ".git"))
      return worktree.git()({"rev-parse", "--path-format=absolute", "--git-common-dir"});
    throw std::runtime_error{"git knows it as " + known_as.parent_path().string()};
  } catch (const std::runtime_error& failure) {
    throw std::runtime_error{fmt::format(
        "{}; if it or its repository has moved, run `git worktree repair {}` in the repository",
        failure.what(), for_shell({worktree.top().string()}))};
  }
}

/// Each of them before it is entered.
void visit_folders(const Path& top, const std::function<void(const Path&)>& visit) {
  visit(top);
  for (const auto& entry : fs::directory_iterator{top}) {
    if (!entry.is_symlink() && entry.is_directory()) visit_folders(entry.path(), visit);
  }
}

/// One that this user can neither write nor make writable, such as a container leaves.
std::optional<Path> foreign_folder_in(const Path& top) {
  std::optional<Path> foreign;
  visit_folders(top, [&](const Path& folder) {
    struct stat status{};
    if (access(folder.c_str(), W_OK) != 0 && stat(folder.c_str(), &status) == 0 &&
        status.st_uid != geteuid())
      foreign = folder;
  });
  return foreign;
}

}  // namespace

WorktreeRemoval::WorktreeRemoval(Worktree worktree)
    : worktree_{std::move(worktree)}, repository_{repository_behind(worktree_.checkout())} {}

std::optional<std::string> WorktreeRemoval::reason_to_keep(const WorktreeUse& use) const {
  const auto& checkout = worktree_.checkout();
  const auto& git = checkout.git();
  if (fs::exists(checkout.git_folder() / "locked"))
    return "it is locked; `git worktree unlock` frees it";
  if (auto found = use.has_had_worker || checkout.has_index()
                       ? only_copy_in(checkout, home_of(use.origin), use.valued)
                       : only_copy_in_unfinished(checkout))
    return found;
  for (const auto& tip :
       git::lines_in(git({"rev-list", "--no-walk", "--ignore-missing", "HEAD",
                          "refs/heads/" + branch(), "--glob=refs/worktree/*", "--"}))) {
    if (tip != use.landed && !is_merged(git, tip))
      return fmt::format("{} has commits that are not merged", branch());
  }
  if (const auto folder = foreign_folder_in(checkout.top()))
    return fmt::format("{} belongs to another user", folder->string());
  return std::nullopt;
}

/// Never another agent's worktree, whose copy of a file may be the next to go.
git::Checkout WorktreeRemoval::home_of(const Path& origin) const {
  const auto& checkout = worktree_.checkout();
  const auto top = git::top_of(origin);
  const bool is_users =
      top && fs::exists(origin) && !is_within(origin, checkout.top().parent_path());
  return {checkout.git(), is_users ? *top : repository_.parent_path()};
}

void WorktreeRemoval::remove_folder() const {
  const auto& top = worktree_.checkout().top();
  // Go, for one, makes the folders of its cache read-only.
  visit_folders(top, [](const Path& folder) {
    if (access(folder.c_str(), W_OK) != 0)
      fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add);
  });
  const auto turn = worktree_.lock_all();
  // Without force, git refuses any worktree that has a submodule or lacks its index.
  in_repository()({"worktree", "remove", "--force", top.string()});
}

void WorktreeRemoval::delete_branch() const {
  const auto turn = worktree_.lock_all();
  const auto git = in_repository();
  if (git::tip_of(git, branch()) && !git::checkout_of(git, branch()))
    git({"branch", "--delete", "--force", branch()});
}

git::Git WorktreeRemoval::in_repository() const {
  return worktree_.checkout().git().in_git_folder(repository_);
}

}  // namespace meshledger::workers
