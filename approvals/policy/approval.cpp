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

/// Objects unless the council ended as ratified, and its signed ballots were enough for that.
Verdict judge_outcome(const mesh::Council& council) {
  if (!council.resolution) {
    return Verdict::against("the vote has not ended",
                            fmt::format("Ask the voters to run `meshledger approve {}`.",
                                        short_form(council.terms.council.str())));
  }
  if (council.resolution == CouncilStatus::expired)
    return Verdict::against("the vote expired at its deadline", "Propose the change again.");
  if (council.resolution != CouncilStatus::ratified)
    return Verdict::against("the voters rejected the change",
                            "Revise the change, and propose it again.");
  if (is_ratified_by_signatures(council)) return {};
  return Verdict::against(
      "the vote passed only because of silence or unsigned votes, which the gate does not count",
      "Propose the change again, with 'require_authenticated'.");
}

std::string lack_of_presence(const AgentId& voter) {
  return fmt::format("the policy asks for presence, and {} used no security key or passkey", voter);
}

bool shows_presence(const Event& ballot) {
  const auto& seal = std::get<BallotCast>(ballot.body).seal;
  return seal && seal->key.shows_presence(seal->signature);
}

/// A council's signed approvals, sorted by whether a policy counts them.
struct PolicyCount {
  Approvers counted;
  /// For each of the others, a clause that says why.
  std::string ignored;
};

PolicyCount count_approvals(const CouncilEvidence& evidence, const mesh::Council& council,
                            const ApprovalPolicy& policy) {
  PolicyCount count;
  for (const auto& [voter, key] : council.signers) {
    if (!council.votes.at(voter).approve) continue;
    const auto& ballot = evidence.last_ballot_of(voter);
    const bool is_person = ballot.actor.kind == ActorKind::person;
    if (const auto why = why_not_counted(policy, council.terms, voter, key, is_person)) {
      count.ignored += "; " + *why;
    } else if (const auto holder = policy.holder_of(key)) {
      if (policy.needs_presence && !holder->is_machine && !shows_presence(ballot)) {
        count.ignored += "; " + lack_of_presence(voter);
        continue;
      }
      count.counted.emplace(
          holder->name,
          SignedApproval{.time = ballot.time, .is_machine = holder->is_machine, .key = key});
    }
  }
  return count;
}

}  // namespace

std::string label_of(const AgentId& name, const SignedApproval& signed_approval) {
  return mesh::approver_label(name, signed_approval.is_machine);
}

void add_to(std::optional<Rejection>& all, std::optional<Rejection> further) {
  if (!further) return;
  if (!all) {
    all = std::move(further);
    return;
  }
  all->reason += "; " + further->reason;
  if (all->remedy.find(further->remedy) == std::string::npos) all->remedy += ' ' + further->remedy;
}

std::optional<std::string> why_not_counted(const ApprovalPolicy& policy, const CouncilOpened& terms,
                                           const AgentId& voter, const Signer& key,
                                           bool is_person) {
  const auto holder = policy.holder_of(key);
  if (!holder) return fmt::format("the key of {} is not in the policy", voter);
  if (voter == terms.proposer || holder->name == terms.proposer)
    return fmt::format("{} proposed the change, and so cannot approve it", holder->name);
  if (!holder->is_machine && !is_person)
    return fmt::format("{} is a machine, whose key belongs under 'machines' in the policy", voter);
  if (!policy.can_count(*holder)) return lack_of_presence(voter);
  return std::nullopt;
}

Verdict judge_council(const CouncilEvidence& evidence, const ApprovalPolicy& policy) {
  if (!evidence.council)
    return Verdict::against("this is a message, not a council",
                            "Propose the change with `meshledger propose`.");
  if (auto verdict = judge_outcome(*evidence.council); verdict.rejection) return verdict;

  auto [approvers, ignored] = count_approvals(evidence, *evidence.council, policy);
  std::size_t people = 0;
  std::string machines;
  for (const auto& [name, signed_approval] : approvers) {
    people += signed_approval.is_machine ? 0U : 1U;
    if (signed_approval.is_machine)
      machines += fmt::format("; {} is a machine, and only people count", name);
  }
  if (people < policy.needed) {
    return Verdict::against(
        fmt::format("the policy needs {}, but the council has {}{}{}",
                    counted(policy.needed, "approval"), people, machines, ignored),
        fmt::format(
            "Propose the change again to the policy's approvers, with a 'quorum' of at least {}.",
            policy.needed));
  }
  for (const auto& name : policy.required) {
    if (approvers.contains(name)) continue;
    return Verdict::against(
        fmt::format("the council lacks the approval of {}, whom the policy requires{}", name,
                    ignored),
        fmt::format("Propose the change again, with {} in 'required_signoffs'.", name));
  }
  return {.approvers = std::move(approvers)};
}

}  // namespace meshledger::approvals
