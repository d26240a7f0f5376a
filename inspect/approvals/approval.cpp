#include "inspect/approvals/approval.hpp"

#include "inspect/terminal.hpp"

namespace meshledger::inspect {
namespace {

bool is_ratified_by_signatures(mesh::Council council) {
  std::erase_if(council.votes,
                [&](const auto& vote) { return !council.signers.contains(vote.first); });
  const auto tally = council.tally(Time{});
  return tally.signoffs_met && tally.approving.weight >= council.terms.quorum;
}

}  // namespace

Outcome<Approvers> approvers_of(const Dossier& dossier, const ApprovalPolicy& policy) {
  constexpr auto unapproved = Refusal::unapproved;
  if (!dossier.council) return refuse(unapproved, "it is only a message");
  const auto& council = *dossier.council;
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
    const auto name = policy.holder_of(key);
    if (!name) {
      passed_over += fmt::format("; the key of {} is not in the policy", voter);
    } else if (voter == council.terms.proposer || name == council.terms.proposer) {
      passed_over += fmt::format("; {} proposed it", *name);
    } else {
      approvers.emplace(*name, dossier.last_ballot_of(voter).time);
    }
  }
  if (approvers.size() < policy.needed) {
    return refuse(unapproved, "the policy needs {}, and it has {}{}",
                  counted(policy.needed, "approval"), approvers.size(), passed_over);
  }
  for (const auto& name : policy.required) {
    if (!approvers.contains(name))
      return refuse(unapproved, "it lacks the approval of {}, whom the policy requires{}", name,
                    passed_over);
  }
  return approvers;
}

}  // namespace meshledger::inspect
