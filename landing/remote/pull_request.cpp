#include "landing/remote/pull_request.hpp"

#include <algorithm>

#include "approvals/proofs/evidence_views.hpp"
#include "landing/codes.hpp"
#include "landing/conclusion.hpp"
#include "landing/moves.hpp"
#include "landing/remote/pull_request_text.hpp"
#include "mesh/revisions/rules.hpp"
#include "platform/formats/shell_words.hpp"
#include "platform/git/commits.hpp"
#include "workers/secrets/secret_masker.hpp"
#include "workers/worktrees/merged.hpp"

namespace meshledger::landing {
namespace {

/// Like an agent's, this branch is no evidence for `clean` that somebody has merged the work.
std::string head_branch_of(const mesh::History& history, const LandingQueued& terms) {
  const auto work = terms.agent ? mesh::last_worktree_of(history, *terms.agent) : std::nullopt;
  auto name = work && !work->branch.empty() ? work->branch : name_of_source(terms);
  if (name.starts_with(workers::agent_branch_prefix))
    name.erase(0, workers::agent_branch_prefix.size());
  return fmt::format("{}pr/{}", workers::agent_branch_prefix, name);
}

/// Whether the landing's commit can replace `theirs` with no loss of anybody's work. That is so if
/// `theirs` is an earlier landing's, is in the change or in the target, or only merges the target
/// into one of those, as the forge's "Update branch" does.
bool may_replace(const git::CommitId& theirs, const mesh::Landing& landing,
                 const eventlog::Log& log, const git::Commits& commits) {
  const auto onto = landing.state.onto.value_or("");
  git::CommitIds kept{onto};
  if (const auto& commit = landing.terms.commit) kept.push_back(*commit);
  for (const auto& author : landing.state.authors) kept.push_back(author.commit);
  for (const auto& commit : commits.first_parents(theirs, kept)) {
    if (mesh::History{log.read()}.has(mesh::keys::landings_at(commit.id))) return true;
    if (commits.is_plain_merge(commit) && commits.descends_from(onto, commit.parents.back()))
      continue;
    // A revert of the whole change adds nothing to the target either, but is somebody's work.
    const auto base = commits.merge_base(onto, commit.id);
    if (!base || commits.commit(*base).tree == commit.tree) return false;
    // The target may have it as a squash.
    return commits.merge_of(onto, commit.id) == commits.commit(onto).tree;
  }
  return true;
}

std::optional<Refusal> push_head(const Remote& remote, const std::string& head,
                                 const mesh::Landing& landing, const eventlog::Log& log,
                                 const git::Commits& commits) {
  try {
    const auto theirs = remote.fetch(head);
    if (theirs && !may_replace(*theirs, landing, log, commits)) {
      return refuse(codes::branch_changed,
                    "someone else has pushed {} to {} on {}. Merge that commit into your work, "
                    "or drop it with `{}`. Then land again.",
                    approvals::short_commit(*theirs), head, remote.name(),
                    for_shell({"git", "push", remote.name(), "--delete", head}));
    }
    if (theirs != landing.state.result)
      remote.replace(head, theirs, landing.state.result.value_or(""));
    return std::nullopt;
  } catch (const git::GitError& failure) {
    return refuse(codes::no_pull_request, "it could not be pushed to {}: {}\nLand it again.", head,
                  workers::without_credentials(failure.what()));
  }
}

}  // namespace

void require_github(const Path& directory, const Environment& environment,
                    const std::string& target) {
  const Remote remote{directory, environment, target};
  GitHub{directory, environment, remote.name()}.find(target, target);
}

Outcome<std::string> publish_pull_request(const eventlog::Log& log, const Environment& environment,
                                          const mesh::Landing& landing) {
  const auto& terms = landing.terms;
  const Remote remote{terms.directory, environment, terms.target};
  const auto head = head_branch_of(mesh::History{log.read()}, terms);
  const auto text =
      pull_request_text_of(mesh::History{log.read()}, landing, {terms.directory, environment});
  if (auto refusal = push_head(remote, head, landing, log, {terms.directory, environment}))
    return *std::move(refusal);
  try {
    const GitHub github{terms.directory, environment, remote.name()};
    const auto address = github.find(head, terms.target);
    if (!address) return github.open(head, terms.target, text).url;
    github.update(*address, text);
    return address->url;
  } catch (const GitHubError& failure) {
    return refuse(codes::no_pull_request, "it was pushed to {}, but {}\nLand it again.", head,
                  failure.what());
  }
}

void supersede_earlier_landings(eventlog::Log& log, const Environment& environment,
                                const LandingMoved& successor) {
  const auto landings = mesh::live_landings(mesh::Present{log.read()});
  for (const auto& other : landings) {
    if (other.id() == successor.landing || other.stage() != LandingStage::awaiting_merge ||
        other.state.pull_request != successor.pull_request)
      continue;
    end_landing(log, environment, other,
                refused(other.move(LandingStage::refused),
                        refuse(codes::superseded, "landing {} has updated its pull request.",
                               short_form(successor.landing.str()))));
  }
}

}  // namespace meshledger::landing
