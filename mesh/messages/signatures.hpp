#pragma once

#include <optional>
#include <string>

#include "mesh/core/identity.hpp"

/// An agent's signature on its mail. It signs the log's Merkle root, so one signature serves any
/// number of events, and binds a sighting to the very text that was seen.
namespace meshledger::mesh {

/// Whether it is a send, a sighting, an acknowledgement or a receipt by an agent that showed its
/// token.
bool is_agents_mail(const Event& event);

/// What the agent signs. `root` is that of all events before `position`, where the signature lies.
std::string mail_statement(const LedgerId& ledger, const MailSigned& signature, Position position,
                           const Digest& root);

/// Whether the signature that lies at `position` speaks for `event`.
bool covers(const MailSigned& signature, Position position, const Event& event);

/// The key must have been the agent's when its mail began, in this same commit. The seal itself is
/// left to the verifier and to proofs: a rule sees no hashes, and a check costs three signatures.
Decision decide(const RuleContext& context, const MailSigned& signature);

}  // namespace meshledger::mesh
