#include "mesh/councils/seats.hpp"

#include <algorithm>

#include "mesh/approvers/rules.hpp"
#include "mesh/councils/pins.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {
namespace {

Position naming_of_voters(const History& history, const MessageId& council) {
  if (const auto task_move = history.last(keys::task_move(council)))
    return history.known(keys::task(task_move->task)).position;
  return history.known(keys::council(council)).position;
}

/// Leaves out the keys that have been released.
std::vector<ApproverEnrolled> usable_keys(const History& history, const CouncilOpened& terms,
                                          const AgentId& voter) {
  auto usable = keys_of_seat(history, terms, voter);
  std::erase_if(usable, [&](const ApproverEnrolled& each) {
    const auto holder = holder_of_key(history, each.key);
    return !holder || holder->name != voter;
  });
  return usable;
}

}  // namespace

std::optional<Fact<ApproverEnrolled>> holder_of_seat(const History& history,
                                                     const MessageId& council,
                                                     const AgentId& voter) {
  const auto enrolments = keys::enrolments(voter);
  if (!history.has(enrolments) && !history.has(keys::pins(voter))) return std::nullopt;
  if (auto earlier = history.before(naming_of_voters(history, council)).last(enrolments))
    return earlier;
  const auto terms = history.known(keys::council(council));
  for (const auto& pin : pins_of(terms)) {
    if (pin.name == voter) return Fact<ApproverEnrolled>{pin, terms.position, terms.time};
  }
  return history.first(enrolments);
}

std::vector<ApproverEnrolled> keys_of_seat(const History& history, const CouncilOpened& terms,
                                           const AgentId& voter) {
  const auto holder = holder_of_seat(history, terms.council, voter);
  if (!holder) return {};
  std::vector<ApproverEnrolled> found{*holder};
  std::ranges::copy_if(pins_of(terms), std::back_inserter(found), [&](const ApproverEnrolled& pin) {
    return pin.name == voter && pin.key != holder->key;
  });
  return found;
}

std::optional<Fact<ApproverEnrolled>> holder_at_vote(const History& history,
                                                     const MessageId& council,
                                                     const AgentId& voter) {
  auto end = history.end();
  if (const auto resolution = history.last(keys::resolution(council))) end = resolution->position;
  if (const auto ballot = history.last(keys::ballots(council, voter))) end = ballot->position;
  return holder_of_seat(history.before(end), council, voter);
}

std::vector<AgentId> machines_in(const History& history, const CouncilOpened& terms) {
  std::vector<AgentId> machines;
  for (const auto& voter : terms.voters) {
    const auto holder = holder_at_vote(history, terms.council, voter.agent);
    if (holder && holder->is_machine) machines.push_back(voter.agent);
  }
  return machines;
}

bool is_seat_of_person(const History& history, const CouncilOpened& terms, const AgentId& voter) {
  return std::ranges::count(usable_keys(history, terms, voter), false,
                            &ApproverEnrolled::is_machine) > 0;
}

bool has_lost_seat(const History& history, const CouncilOpened& terms, const AgentId& voter) {
  return approver_named(history, voter) && usable_keys(history, terms, voter).empty();
}

std::optional<Refusal> check_seat_key(const History& history, const MessageId& council,
                                      const AgentId& voter, const std::optional<Signer>& signer) {
  const auto holder = holder_of_seat(history, council, voter);
  if (holder ? holder->key == signer : !signer || signer->is_raw()) return std::nullopt;
  if (signer && !signer->is_raw()) {
    const auto own = keys_of_seat(history, history.known(keys::council(council)), voter);
    if (std::ranges::count(own, *signer, &ApproverEnrolled::key) > 0) return std::nullopt;
    return refuse(Refusal::not_a_voter,
                  "council {} does not take this key for {}; add it to the policy, and propose the "
                  "change again",
                  council, voter);
  }
  if (signer) {
    return refuse(Refusal::not_a_voter,
                  "council {} named {} before that name was given its present key, and takes only "
                  "the earlier key; propose it again, or add its task again",
                  council, voter);
  }
  if (!history.has(keys::task_move(council))) return std::nullopt;
  return refuse(Refusal::not_allowed,
                "a task's approval takes only the signed ballot of {0}; ask {0} to run "
                "`meshledger approve {1}`",
                voter, council);
}

}  // namespace meshledger::mesh
