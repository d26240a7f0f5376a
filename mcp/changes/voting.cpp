#include "mcp/changes/voting.hpp"

#include <stdexcept>

#include "approvals/policy/approval.hpp"
#include "landing/checkpoints.hpp"
#include "mcp/tools/catalog.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"

namespace meshledger::mcp {
namespace {

/// The worker whose latest commit the council is on.
std::optional<AgentId> author_to_revise(const mesh::History& history, const MessageId& council) {
  const auto change = history.known(mesh::keys::council(council)).change;
  const auto ending = change ? history.last(mesh::keys::endings_at(change->commit)) : std::nullopt;
  if (!change || !ending) return std::nullopt;
  auto agent = history.known(mesh::keys::attempt(ending->attempt)).agent;
  const auto latest = mesh::last_ending_of(history, agent);
  if (!latest || !latest->worktree || latest->worktree->commit != change->commit)
    return std::nullopt;
  return agent;
}

/// `landing` is as it stood before the vote, which has left its council with `status`.
std::string describe_sequel(const mesh::Landing& landing, CouncilStatus status,
                            bool has_objection) {
  const auto& target = landing.terms.target;
  if (has_objection && !landing.state.authors.empty())
    return "The change goes back to its author with your note. A new commit needs a new approval.";
  if (has_objection || status == CouncilStatus::rejected)
    return fmt::format("The change will not land on {}.", target);
  if (status == CouncilStatus::ratified) {
    return fmt::format(
        "The landing on {} now goes on by itself, and lands the change if the gate passes it.",
        target);
  }
  return "The landing still waits for other voters.";
}

std::string send_back(ToolExecutor& executor, const MessageId& council, const Text& note) {
  const auto agent = author_to_revise(mesh::History{executor.services().log.read()}, council);
  if (!agent) return "";
  const auto answer = executor.call(*find_tool("revise_agent"),
                                    object_of({{"agent_id", *agent}, {"text", note.content()}}));
  const auto name = short_form(agent->str());
  if (!answer) {
    return fmt::format("Your note could not be sent back to agent {}: {}.", name,
                       answer.refusal().message);
  }
  return fmt::format(
      "The change goes back to agent {} with your note. A new commit needs a new approval.", name);
}

void sign_checkpoint_of_vote(const Services& services, const MessageId& council) {
  const auto repository = [&] {
    const auto snapshot = services.log.read();
    const mesh::History history{snapshot};
    return mesh::repository_of(history, history.known(mesh::keys::council(council)));
  }();
  landing::sign_checkpoint(services.log, services.worker_settings.environment, repository,
                           services.warn);
}

}  // namespace

void read_signed_patch(const git::Commits& commits, const Change& change,
                       const git::Commits::LineReader& see) {
  if (commits.patch(change.base, change.commit, see) != change.patch ||
      commits.commit(change.commit).tree != change.tree)
    throw std::runtime_error{
        "the commit's patch or tree in this repository differs from what the council recorded"};
}

std::optional<std::string> why_not_counted(const std::optional<approvals::ApprovalPolicy>& policy,
                                           const mesh::History& history, const CouncilOpened& terms,
                                           const ApproverEnrolled& voter) {
  const auto latest =
      terms.change ? history.last(mesh::keys::councils_on(terms.change->commit)) : std::nullopt;
  if (latest && latest->council != terms.council) {
    return fmt::format("the later council {} on the same commit decides instead",
                       short_form(latest->council.str()));
  }
  return why_not_counted(policy, terms, voter);
}

std::optional<std::string> why_not_counted(const std::optional<approvals::ApprovalPolicy>& policy,
                                           const CouncilOpened& terms,
                                           const ApproverEnrolled& voter) {
  if (voter.name == terms.proposer)
    return fmt::format("{} proposed the change, and so cannot approve it", voter.name);
  if (!policy) return std::nullopt;
  if (auto why =
          approvals::why_not_counted(*policy, terms, voter.name, voter.key, !voter.is_machine))
    return why;
  const auto holder = policy->holder_of(voter.key);
  if (!holder || !holder->is_machine || policy->required.contains(holder->name))
    return std::nullopt;
  return fmt::format("{} is a machine, which counts only if the policy lists it as 'required'",
                     holder->name);
}

Outcome<VoteOutcome> cast_signed_vote(ToolExecutor& executor, const mesh::CastVote& vote,
                                      const Signer& key) {
  const auto landing =
      mesh::landing_awaiting(mesh::History{executor.services().log.read()}, vote.council);
  const auto events = executor.call(mesh::rule_for(mesh::CastReviewedVote{vote}), key);
  if (!events) return events.refusal();
  sign_checkpoint_of_vote(executor.services(), vote.council);

  VoteOutcome outcome;
  for (const auto& event : *events) {
    if (const auto* resolved = std::get_if<CouncilResolved>(&event.body))
      outcome.status = resolved->status;
  }
  if (landing) {
    outcome.landing = landing->id();
    outcome.sequel = describe_sequel(*landing, outcome.status, !vote.approve && vote.note);
  } else if (!vote.approve && vote.note) {
    outcome.sequel = send_back(executor, vote.council, *vote.note);
  }
  return outcome;
}

}  // namespace meshledger::mcp
