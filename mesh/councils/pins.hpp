#pragma once

#include <optional>
#include <span>

#include "mesh/core/identity.hpp"

/// A council on a commit pins the SSH keys and passkeys that the policy lists for its voters. So a
/// reviewer on another machine needs no enrolment, and may have several keys. A pin is good in its
/// own council alone.
namespace meshledger::mesh {

namespace keys {

/// The councils that pin this key, or any key for this name.
Key<CouncilOpened> pins(const Signer& key);
Key<CouncilOpened> pins(const AgentId& name);

}  // namespace keys

std::span<const ApproverEnrolled> pins_of(const CouncilOpened& terms);
/// Whether any of them could vote from a clone.
bool has_ssh_key(std::span<const ApproverEnrolled> pins);

/// Refuses a key that meshledger made itself or that was released, and a name that is an agent's.
std::optional<Refusal> check_pin(const History& history, const ApproverEnrolled& pin);
/// The same for each of the council's. Each must also be a voter's, and no key may come twice.
std::optional<Refusal> check_pins(const History& history, const CouncilOpened& terms);

/// The latest pin of the key. Nothing for a key that was ever enrolled, so a release ends its pins.
std::optional<ApproverEnrolled> last_pin_of(const History& history, const Signer& key);
std::optional<ApproverEnrolled> last_pin_of(const History& history, const AgentId& name);

/// Whether the name is that of an agent, an enrolled approver, or one whose key was ever pinned.
bool is_known_or_pinned(const History& history, const AgentId& name);

/// The approver who is enrolled with the key, or else the last for whom a council pinned it.
std::optional<ApproverEnrolled> holder_of_key(const History& history, const Signer& key);

}  // namespace meshledger::mesh
