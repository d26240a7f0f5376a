#include "workers/worktrees/merged.hpp"

#include <algorithm>

#include "platform/git/checkout.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

/// Both ways round, because a merge driver may simply keep one side.
bool adds_nothing_to(const git::Git& git, const std::string& target, const std::string& commit) {
  const auto merge = git.ask({"merge-tree", "--write-tree", target, commit});
  return merge && *merge == git({"rev-parse", target + "^{tree}"}) &&
         merge == git.ask({"merge-tree", "--write-tree", commit, target});
}

/// The tips of the branches would not do, since later commits may have changed the same lines.
bool was_taken_in(const git::Git& git, const std::string& commit) {
  const auto unmerged = git::lines_in(git(git::concatenated(
      {{"rev-list", "--boundary", commit, "--not"}, peoples_branches(), {"--"}})));
  if (unmerged.empty()) return true;
  const auto boundary = std::ranges::find(unmerged, '-', [](const auto& id) { return id.front(); });
  if (boundary == unmerged.end()) return false;

  const auto fork = boundary->substr(1);
  auto files = git.paths(
      {"diff-tree", "-r", "--name-only", "--ignore-submodules=none", "-z", fork, commit, "--"});
  if (files.empty()) return false;
  files.resize(std::min(files.size(), limits::paths_per_command));
  auto candidates = git::lines_in(
      git(git::concatenated({{"rev-list", "--reverse", "--no-merges", "--ancestry-path"},
                             peoples_branches(),
                             {'^' + fork, "--"},
                             files})));
  candidates.resize(std::min(candidates.size(), limits::squash_candidates));
  return std::ranges::any_of(candidates, [&](const std::string& candidate) {
    return adds_nothing_to(git, candidate, commit);
  });
}

}  // namespace

git::Git::Words peoples_branches() {
  return {fmt::format("--exclude={}*", agent_branch_prefix), "--branches",
          fmt::format("--exclude=*/{}*", agent_branch_prefix), "--remotes"};
}

bool is_merged(const git::Git& git, const std::string& commit) {
  if (was_taken_in(git, commit)) return true;
  // A task's work is also squashed along with that of a task that built on it.
  const auto heirs =
      git::lines_in(git({"for-each-ref", "--format=%(objectname)", "--contains", commit,
                         fmt::format("refs/heads/{}", agent_branch_prefix)}));
  return std::ranges::any_of(
      heirs, [&](const std::string& heir) { return heir != commit && was_taken_in(git, heir); });
}

}  // namespace meshledger::workers
