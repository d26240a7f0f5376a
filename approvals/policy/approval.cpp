#include "approvals/policy/approval.hpp"

#include "mesh/approvers/rules.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::approvals {
namespace {

bool is_ratified_by_signatures(mesh::Council council) {
  std::erase_if(council.votes,
                [&](const auto& vote) { return !council.signers.contains(vote.first); });
  const auto tally = council.tally(Time{});
  return tally.signoffs_met && tally.approving.weight >= council.terms.quorum;
}

}  // namespace

std::string label_of(const AgentId& name, const SignedApproval& signed_approval) {
  return mesh::approver_label(name, signed_approval.is_machine);
}

Outcome<Approvers> approvers_of(const CouncilEvidence& evidence, const ApprovalPolicy& policy) {
  constexpr auto unapproved = Refusal::unapproved;
  if (!evidence.council) return refuse(unapproved, "it is only a message");
  const auto& council = *evidence.council;
  if (!council.resolution) return refuse(unapproved, "it is not settled");
  if (council.resolution != CouncilStatus::ratified)
    return refuse(unapproved, "it was {}", name_of(*council.resolution));
  if (!is_ratified_by_signatures(council))
    return refuse(unapproved,
                  "it was ratified only with the help of silence or of votes that are not signed");

  Approvers approvers;
  std::string passed_over;
  for (const auto& [voter, key] : council.signers) {
    if (!council.votes.at(voter).approve) continue;
    const auto& ballot = evidence.last_ballot_of(voter);
    const auto holder = policy.holder_of(key);
    if (!holder) {
      passed_over += fmt::format("; the key of {} is not in the policy", voter);
    } else if (voter == council.terms.proposer || holder->name == council.terms.proposer) {
      passed_over += fmt::format("; {} proposed it", holder->name);
    } else if (!holder->is_machine && ballot.actor.kind != ActorKind::person) {
      passed_over += fmt::format("; {} is a machine, whose key belongs under 'machines'", voter);
    } else {
      approvers.emplace(holder->name,
                        SignedApproval{.time = ballot.time, .is_machine = holder->is_machine});
    }
  }
  std::size_t people = 0;
  std::string machines;
  for (const auto& [name, signed_approval] : approvers) {
    people += signed_approval.is_machine ? 0U : 1U;
    if (signed_approval.is_machine)
      machines += fmt::format("; {} is a machine, and does not count", name);
  }
  if (people < policy.needed) {
    return refuse(unapproved, "the policy needs {}, and it has {}{}{}",
                  counted(policy.needed, "approval"), people, machines, passed_over);
  }
  for (const auto& name : policy.required) {
    if (!approvers.contains(name))
      return refuse(unapproved, "it lacks the approval of {}, whom the policy requires{}", name,
                    passed_over);
  }
  return approvers;
}

}  // namespace meshledger::approvals
