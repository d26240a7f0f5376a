#pragma once

#include <string>
#include <string_view>

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "approvals/proofs/council_evidence.hpp"

/// A council's evidence as a file that needs no ledger. docs/reference/log-format.md specifies it.
namespace meshledger::approvals {

/// Proves a message that the signer's log has. `Reading::typed_fields` leaves out all text. Throws
/// DamagedLedger if the proof would not be valid.
std::string make_proof(CheckpointSigner& checkpoint_signer, const MessageId& id, Reading reading);

struct Proven {
  Checkpoint checkpoint;
  CouncilEvidence evidence;
};

/// Refuses an invalid proof. Throws std::invalid_argument if `text` is not a proof at all.
Outcome<Proven> check_proof(std::string_view text, const VerifierKey& key);

}  // namespace meshledger::approvals
