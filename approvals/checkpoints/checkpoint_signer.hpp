#pragma once

#include <stdexcept>
#include <string>

#include "approvals/checkpoints/checkpoint.hpp"
#include "eventlog/log.hpp"

namespace meshledger::approvals {

/// The log is not an extension of the last checkpoint that was signed.
struct CheckpointConflict : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Holds one ledger's signing key, in a file with the last checkpoint that it signed. While it
/// lives, no other process signs with a key in that folder.
class CheckpointSigner {
 public:
  /// Makes the key if `keys` has none for this ledger. `log` must outlive the signer.
  CheckpointSigner(const Path& keys, const eventlog::Log& log);

  /// As it stood once no other signer could sign a later one.
  const eventlog::Snapshot& log() const { return log_; }
  VerifierKey verifier_key() const { return {.name = origin_, .key = key_.public_key()}; }

  /// A note for all of `log()`. Throws CheckpointConflict, so that no two of a key's checkpoints
  /// can disagree. Whether the events fit their hashes is for the verifier to say.
  std::string sign();

 private:
  void keep(const std::string& note) const;

  std::string origin_;
  Path file_;
  FileLock lock_;
  eventlog::Snapshot log_;
  SecretKey key_ = SecretKey::generate();
  std::optional<Checkpoint> last_;
};

}  // namespace meshledger::approvals
