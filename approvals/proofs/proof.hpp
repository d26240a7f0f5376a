#pragma once

#include <string>
#include <string_view>

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "approvals/proofs/council_evidence.hpp"

/// A council's evidence as a file that needs no ledger. docs/reference/log-format.md specifies it.
namespace meshledger::approvals {

/// Of a message that the signer's log has. `Reading::typed_fields` leaves out all text. Throws
/// DamagedLedger rather than give a proof that would not hold.
std::string make_proof(CheckpointSigner& checkpoint_signer, const MessageId& id, Reading reading);

struct Proven {
  Checkpoint checkpoint;
  CouncilEvidence evidence;
};

/// Refuses a proof that does not hold. Throws std::invalid_argument for what is no proof at all.
Outcome<Proven> check_proof(std::string_view text, const VerifierKey& key);

}  // namespace meshledger::approvals
