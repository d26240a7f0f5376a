#pragma once

#include <stdexcept>
#include <string>

#include "approvals/checkpoints/checkpoint_journal.hpp"
#include "approvals/checkpoints/restore_notice.hpp"
#include "eventlog/log.hpp"
#include "settings/ledger_key.hpp"

namespace meshledger::approvals {

/// The log is not an extension of a checkpoint that was signed.
struct CheckpointConflict : std::runtime_error {
  using std::runtime_error::runtime_error;
  /// `which` is the checkpoint's name in the message.
  CheckpointConflict(const TreeHead& head, const eventlog::Snapshot& log, std::string_view which);
};

/// Holds one ledger's signing key, in a file with the last checkpoint that it signed. While it
/// lives, nobody else signs with a key in that folder, so its own thread must cast no ballot.
class CheckpointSigner {
 public:
  /// Makes the key if `keys` has none for this ledger. `log` must outlive the signer.
  CheckpointSigner(const Path& keys, const eventlog::Log& log);

  /// The log as it was when this signer took the lock. No signed checkpoint is newer than that.
  const eventlog::Snapshot& log() const { return snapshot_; }
  VerifierKey verifier_key() const { return {.name = origin_, .key = file_.key().public_key()}; }
  /// The last checkpoint that the key signed.
  const std::optional<Checkpoint>& last() const { return last_; }
  const CheckpointJournal& journal() const { return journal_; }

  /// Throws CheckpointConflict if the log is a copy of another, and has been written to.
  void require_no_fork() const;
  /// Signs a checkpoint of all of `log()`. Throws CheckpointConflict for such a fork, or if the log
  /// contradicts the last checkpoint, so that a key never signs two histories unasked. It does not
  /// check the events against their hashes, which is the verifier's job.
  std::string sign();
  /// The note of a head in the journal. Throws unless the last checkpoint extends it.
  std::string sign_again(const TreeHead& head) const;

  /// Adds to the journal what the key is found to have signed.
  void recall(TreeHeads heads) const;
  /// Gives up every checkpoint that the log contradicts, and signs the log and a notice of that.
  /// The log is the original from then on. Nothing if it contradicts none that still counts.
  std::optional<RestoreNotice> accept_restore();

 private:
  std::string sign_as_original();
  std::optional<RestoreNotice> abandon_contradicted() const;
  TreeHead checked_head() const;

  const eventlog::Log& log_;
  std::string origin_;
  settings::LedgerKeyFile file_;
  CheckpointJournal journal_;
  eventlog::Snapshot snapshot_;
  std::optional<Checkpoint> last_;
};

}  // namespace meshledger::approvals
