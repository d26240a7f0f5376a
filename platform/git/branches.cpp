#include "platform/git/branches.hpp"

namespace meshledger::git {
namespace {

/// Empty if there is no such branch. Unlike `rev-parse`, this takes no tag for the branch.
std::string field_of_branch(const Git& git, const std::string& branch, const std::string& field) {
  const auto ref = "refs/heads/" + branch;
  // Git also lists the refs beneath the one that is asked for.
  const auto found =
      git.paths({"for-each-ref", "--count=1", "--format=%(refname)%00%(" + field + ")", ref});
  return found.size() == 2 && found.front() == ref ? found.back() : "";
}

}  // namespace

std::optional<CommitId> tip_of(const Git& git, const std::string& branch) {
  const auto tip = field_of_branch(git, branch, "objectname");
  return tip.empty() ? std::nullopt : std::optional{tip};
}

std::optional<Path> checkout_of(const Git& git, const std::string& branch) {
  const Path top = field_of_branch(git, branch, "worktreepath");
  return top.empty() ? std::nullopt : std::optional{top};
}

bool descends_from(const Git& git, const CommitId& commit, const CommitId& ancestor) {
  return git.id_of(ancestor + "^{commit}") &&
         git.ask({"merge-base", "--is-ancestor", "--end-of-options", ancestor, commit});
}

}  // namespace meshledger::git
