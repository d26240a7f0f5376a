#pragma once

#include <optional>
#include <vector>

#include "mesh/core/identity.hpp"

/// Who may vote under a name. Any process of the operator can release a person and enrol the name
/// again, so a seat belongs to a key, and not to whoever has the name at the vote.
namespace meshledger::mesh {

/// The enrolment that the name had last when the council named it, or else the council's first pin
/// for it, or else its first enrolment after. A task's council named its voters when the task was
/// added. Nothing if there is none of those.
std::optional<Fact<ApproverEnrolled>> holder_of_seat(const History& history,
                                                     const MessageId& council,
                                                     const AgentId& voter);

/// For views: the holder as it was when the voter last voted, or else when the council ended. An
/// enrolment after that does not change who is said to have voted.
std::optional<Fact<ApproverEnrolled>> holder_at_vote(const History& history,
                                                     const MessageId& council,
                                                     const AgentId& voter);

/// The keys with which the voter may sign in this council: the holder's, and those that it pins.
std::vector<ApproverEnrolled> keys_of_seat(const History& history, const CouncilOpened& terms,
                                           const AgentId& voter);

/// The voters whose seats machines held then.
std::vector<AgentId> machines_in(const History& history, const CouncilOpened& terms);

/// Whether a person can still sign for the voter, with a key that is enrolled or is pinned.
bool is_seat_of_person(const History& history, const CouncilOpened& terms, const AgentId& voter);

/// Whether the name is enrolled with a new key, and none of its seat's keys can sign any more.
bool has_lost_seat(const History& history, const CouncilOpened& terms, const AgentId& voter);

/// An approver's seat takes a ballot by none but its own keys, and in a task's council no unsigned
/// one.
std::optional<Refusal> check_seat_key(const History& history, const MessageId& council,
                                      const AgentId& voter, const std::optional<Signer>& signer);

}  // namespace meshledger::mesh
