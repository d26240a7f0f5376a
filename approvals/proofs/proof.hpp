#pragma once

#include <string>
#include <string_view>

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "approvals/proofs/council_evidence.hpp"
#include "approvals/proofs/mail_signatures.hpp"
#include "approvals/proofs/proof_contents.hpp"

/// The evidence about a message or a change, as a file that needs no ledger.
/// docs/reference/log-format.md specifies it.
namespace meshledger::approvals {

/// Proves events that the signer's log has. `Reading::typed_fields` leaves out all text. Throws
/// DamagedLedger if the proof would not be valid.
std::string make_proof(CheckpointSigner& checkpoint_signer, const ProofContents& contents,
                       Reading reading);
/// The same for a message, and if it proposes a change, for all else that is known of the change.
std::string make_proof(CheckpointSigner& checkpoint_signer, const MessageId& id, Reading reading);

/// Each list is oldest first.
struct Proven {
  Checkpoint checkpoint;
  /// The ledger's, which signed the checkpoint.
  PublicKey key;
  /// Absent for a change that needed no council.
  std::optional<CouncilEvidence> evidence{};
  /// Their seals are valid, but may be by any key.
  std::vector<mesh::Fact<TestsRan>> test_runs{};
  std::vector<CouncilEvidence> reviews{};
  std::vector<mesh::Fact<LandingMoved>> landings{};
  /// Agents' signatures on events of `evidence`. They are valid, but may be by any key.
  MailSignatures mail_signatures{};
};

/// Refuses an invalid proof. Throws std::invalid_argument if `text` is not a proof at all.
Outcome<Proven> check_proof(std::string_view text, const VerifierKey& key);

}  // namespace meshledger::approvals
