#include "landing/target_policy.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "approvals/gate/change.hpp"
#include "mesh/approvers/rules.hpp"
#include "mesh/councils/pins.hpp"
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

/// The policy less its tests and reviews.
approvals::ApprovalPolicy people_of(approvals::ApprovalPolicy policy) {
  const auto drop_checks = [](auto& terms) {
    terms.tests.clear();
    terms.agent_reviews = 0;
  };
  drop_checks(policy);
  std::ranges::for_each(policy.paths, drop_checks);
  return policy;
}

struct Seats {
  std::set<AgentId> voters;
  std::set<AgentId> signoffs;
  std::size_t quorum = 0;
};

Seats seats_for(const approvals::ApprovalPolicy& policy, const mesh::History& history) {
  // A seat has the name under which the ledger knows the key, which need not be the policy's.
  std::map<AgentId, AgentId> names;
  std::set<AgentId> machines;
  for (const auto& approver : policy.approvers) {
    if (approver.is_machine && !policy.required.contains(approver.name)) continue;
    // Their ballot would only end the council with a result that the gate refuses.
    if (!policy.can_count(approver)) continue;
    if (approver.is_machine) machines.insert(approver.name);
    const auto seat = names.emplace(approver.name, approver.name).first;
    if (const auto enrolled = mesh::approver_with(history, approver.key))
      seat->second = enrolled->name;
  }
  // A machine must sign off, so its vote never makes up for a person's.
  Seats seats{.voters = {},
              .signoffs = {},
              .quorum = std::max(policy.needed + machines.size(), policy.required.size())};
  for (const auto& [name, seat] : names) {
    seats.voters.insert(seat);
    if (policy.required.contains(name)) seats.signoffs.insert(seat);
  }
  return seats;
}

/// Those whom both count, if they are enough. Otherwise everyone must approve.
Seats satisfying_both(const Seats& one, const Seats& other) {
  Seats both{
      .voters = one.voters, .signoffs = one.signoffs, .quorum = std::max(one.quorum, other.quorum)};
  both.signoffs.insert(other.signoffs.begin(), other.signoffs.end());
  std::erase_if(both.voters, [&](const AgentId& voter) { return !other.voters.contains(voter); });
  if (both.voters.size() >= both.quorum && std::ranges::includes(both.voters, both.signoffs))
    return both;
  for (const auto* seats : {&one, &other})
    both.voters.insert(seats->voters.begin(), seats->voters.end());
  both.quorum = both.voters.size();
  return both;
}

}  // namespace

std::optional<TargetPolicy> TargetPolicy::at(const git::Commits& commits, const git::CommitId& tip,
                                             std::string_view owner) {
  const auto text = commits.file_at(tip, approvals::ApprovalPolicy::path);
  if (!text) return std::nullopt;
  try {
    return TargetPolicy{approvals::ApprovalPolicy::parse(*text)};
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument{fmt::format("{}'s {} cannot be used: {}", owner,
                                            approvals::ApprovalPolicy::path, fault.what())};
  }
}

void TargetPolicy::apply_to(const Change& change, const git::Commits& commits,
                            const git::CommitId& tip) {
  files_ = approvals::files_of(change, commits, tip);
}

void TargetPolicy::add_version_at(const git::Commits& commits, const git::CommitId& commit) {
  // A branch that is merely old has an earlier policy, which has no say.
  if (std::ranges::count(files_, approvals::ApprovalPolicy::path) == 0) return;
  if (const auto next = at(commits, commit, "the change")) versions_.push_back(next->present());
}

bool TargetPolicy::needs_person() const {
  const auto asked = demands();
  return asked.needed > 0 || std::ranges::any_of(asked.approvers, [&](const auto& approver) {
           return !approver.is_machine && asked.required.contains(approver.name);
         });
}

bool TargetPolicy::takes_only_approved_commits() const {
  return present().may_need_council() && !present().allows_rebase_and_squash;
}

std::size_t TargetPolicy::agent_reviews() const {
  return std::max(demands().agent_reviews, next_demands().agent_reviews);
}

std::optional<approvals::Rejection> TargetPolicy::check(const git::Commits& commits,
                                                        const eventlog::Log& log,
                                                        const Environment& environment,
                                                        const git::CommitId& onto,
                                                        const git::CommitId& result) const {
  const auto key = settings::find_ledger_key(settings::keys_folder(environment),
                                             mesh::History{log.read()}.ledger());
  for (const auto& version : versions_) {
    if (auto rejection =
            first_rejection({.policy = version,
                             .tracked_as = {approvals::ApprovalPolicy::path},
                             .own_key = key ? std::optional{key->public_key()} : std::nullopt},
                            commits, log.read(), onto, result))
      return rejection;
  }
  return std::nullopt;
}

std::optional<approvals::Rejection> TargetPolicy::check_approval(
    const git::Commits& commits, const eventlog::Log& log, const git::CommitId& onto,
    const git::CommitId& result) const {
  for (const auto& version : versions_) {
    if (!version.may_need_council()) continue;
    // With a path, a change that edits the policy would be held to all of the earlier one again.
    const approvals::PolicyFile people_only{.policy = people_of(version), .tracked_as = {}};
    if (auto rejection = first_rejection(people_only, commits, log.read(), onto, result))
      return rejection;
  }
  return std::nullopt;
}

void TargetPolicy::seat(mesh::OpenCouncil& council, const mesh::History& history) const {
  const auto now = demands();
  const auto next = next_demands();
  const auto seats = satisfying_both(seats_for(now.needs_council() ? now : next, history),
                                     seats_for(next.needs_council() ? next : now, history));
  council.voters.emplace(seats.voters.begin(), seats.voters.end());
  council.required_signoffs.assign(seats.signoffs.begin(), seats.signoffs.end());
  // A change whose files need nobody can still be held up by a council on a part of it.
  council.quorum = std::max(static_cast<std::uint32_t>(seats.quorum), 1U);
  council.require_authenticated = true;
  pin_keys(council, history);
}

void TargetPolicy::pin_keys(mesh::OpenCouncil& council, const mesh::History& history) const {
  if (!council.voters) return;
  // The change may bring in a new person, but never a new key for a name that is somebody's.
  auto newcomers = next_demands();
  std::erase_if(newcomers.approvers, [&](const ApproverEnrolled& each) {
    return std::ranges::count(present().approvers, each.name, &ApproverEnrolled::name) > 0 ||
           (mesh::approver_named(history, each.name) && !mesh::approver_with(history, each.key));
  });
  for (const auto& version : {demands(), newcomers}) {
    for (auto pin : version.approvers) {
      if (!version.can_count(pin)) continue;
      if (const auto enrolled = mesh::approver_with(history, pin.key)) pin.name = enrolled->name;
      if (std::ranges::count(*council.voters, pin.name) > 0 && !mesh::check_pin(history, pin) &&
          std::ranges::count(council.pinned, pin.key, &ApproverEnrolled::key) == 0)
        council.pinned.push_back(std::move(pin));
    }
  }
}

}  // namespace meshledger::landing
