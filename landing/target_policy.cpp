#include "landing/target_policy.hpp"

#include <map>

#include "mesh/approvers/rules.hpp"
#include "settings/keys_folder.hpp"
#include "settings/ledger_key.hpp"

namespace meshledger::landing {
namespace {

std::optional<approvals::Rejection> first_rejection(const approvals::PolicyFile& policy,
                                                    const git::Commits& commits,
                                                    const eventlog::Snapshot& log,
                                                    const git::CommitId& onto,
                                                    const git::CommitId& result) {
  const approvals::LogEvidenceSource evidence{log};
  for (auto& decision : approvals::Gate{commits, evidence, policy}.judge_range(result, onto)) {
    if (decision.rejection) return std::move(decision.rejection);
  }
  return std::nullopt;
}

}  // namespace

std::optional<TargetPolicy> TargetPolicy::at(const git::Commits& commits,
                                             const git::CommitId& tip) {
  const auto text = commits.file_at(tip, approvals::ApprovalPolicy::path);
  if (!text) return std::nullopt;
  try {
    return TargetPolicy{approvals::ApprovalPolicy::parse(*text)};
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{fmt::format("the target's {} cannot be used: {}",
                                            approvals::ApprovalPolicy::path, fault.what())};
  }
}

std::optional<approvals::Rejection> TargetPolicy::check(const git::Commits& commits,
                                                        const eventlog::Log& log,
                                                        const Environment& environment,
                                                        const git::CommitId& onto,
                                                        const git::CommitId& result) const {
  const auto key = settings::find_ledger_key(settings::keys_folder(environment),
                                             mesh::History{log.read()}.ledger());
  return first_rejection({.policy = terms_,
                          .tracked_as = {approvals::ApprovalPolicy::path},
                          .own_key = key ? std::optional{key->public_key()} : std::nullopt},
                         commits, log.read(), onto, result);
}

std::optional<approvals::Rejection> TargetPolicy::check_approval(
    const git::Commits& commits, const eventlog::Log& log, const git::CommitId& onto,
    const git::CommitId& result) const {
  if (!needs_people()) return std::nullopt;
  // With a path, a change that edits the policy would be held to all of the earlier one again.
  approvals::PolicyFile people_only{.policy = terms_, .tracked_as = {}};
  people_only.policy.tests.clear();
  people_only.policy.agent_reviews = 0;
  return first_rejection(people_only, commits, log.read(), onto, result);
}

void TargetPolicy::seat(mesh::OpenCouncil& council, const mesh::History& history) const {
  // A seat has the name under which the ledger knows the key, which need not be the policy's.
  std::map<AgentId, AgentId> seats;
  std::set<AgentId> machines;
  for (const auto& approver : terms().approvers) {
    if (approver.is_machine && !terms().required.contains(approver.name)) continue;
    if (approver.is_machine) machines.insert(approver.name);
    const auto seat = seats.emplace(approver.name, approver.name).first;
    if (const auto enrolled = mesh::approver_with(history, approver.key))
      seat->second = enrolled->name;
  }
  auto& voters = council.voters.emplace();
  for (const auto& [name, seat] : seats) {
    voters.push_back(seat);
    if (terms().required.contains(name)) council.required_signoffs.push_back(seat);
  }
  // A machine must sign off, so its vote never makes up for a person's.
  council.quorum = static_cast<std::uint32_t>(
      std::max(terms().needed + machines.size(), terms().required.size()));
  council.require_authenticated = true;
}

}  // namespace meshledger::landing
