#pragma once

#include <string>
#include <string_view>

#include "eventlog/notary.hpp"
#include "inspect/proofs/dossier.hpp"

/// A dossier as a file that needs no ledger. docs/reference/log-format.md specifies it.
namespace meshledger::inspect {

/// Of a message that the notary's log has. `Reading::typed_fields` leaves out all text. Throws
/// DamagedLedger rather than give a proof that would not hold.
std::string make_proof(eventlog::Notary& notary, const MessageId& id, Reading reading);

struct Proven {
  eventlog::Checkpoint checkpoint;
  Dossier dossier;
};

/// Refuses a proof that does not hold. Throws std::invalid_argument for what is no proof at all.
Outcome<Proven> check_proof(std::string_view text, const eventlog::VerifierKey& key);

}  // namespace meshledger::inspect
