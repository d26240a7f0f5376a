#pragma once

#include <optional>
#include <string>

#include "mesh/core/identity.hpp"

/// An agent's signature on its mail. It signs the log's Merkle root, so one signature serves any
/// number of events, and binds a sighting to the very text that was seen.
/// docs/reference/log-format.md specifies it.
namespace meshledger::mesh {

/// Whether it is a send, a sighting, an acknowledgement, a receipt or a letter, by an agent that
/// proved who it is.
bool is_agents_mail(const Event& event);

/// Whether the signature that lies at `position` speaks for `event`, be it valid or not.
bool covers(const MailSigned& signature, Position position, const Event& event);

/// The key of the agent's token, which signed or else delegated.
const Signer& agents_key(const MailSigned& signature);

/// Lets `delegate` sign the sightings of the agent that holds `secret`, and nothing else.
Seal delegation_to(const PublicKey& delegate, const SecretKey& secret);
bool is_delegation_to(const Signer& delegate, const Seal& delegation);

/// What is signed. `root` is that of all events before `position`, where the signature lies.
std::string mail_statement(const LedgerId& ledger, const MailSigned& signature, Position position,
                           const Digest& root);
bool has_valid_seals(const LedgerId& ledger, const MailSigned& signature, Position position,
                     const Digest& root);

/// The key must have been the agent's when its mail began, in this same commit. The seals are left
/// to the verifier and to proofs: a rule sees no hashes, and a writer has no time to check its own.
Decision decide(const RuleContext& context, const MailSigned& signature);

}  // namespace meshledger::mesh
