#pragma once

#include <stdexcept>
#include <string>

#include "eventlog/checkpoint.hpp"
#include "eventlog/log.hpp"

namespace meshledger::eventlog {

/// The log is not an extension of the last checkpoint that was signed.
struct Contradiction : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Holds one ledger's signing key, in a file with the last checkpoint that it signed. While it
/// lives, no other process signs with a key in that folder.
class Notary {
 public:
  /// Makes the key if `keys` has none for this ledger. `log` must outlive the notary.
  Notary(const Path& keys, const Log& log);

  VerifierKey verifier_key() const { return {.name = origin_, .key = key_.public_key()}; }

  /// A note for all that the log holds now. Its cost grows with the events since the last one.
  /// Throws Contradiction, so that no two of a key's checkpoints can disagree.
  std::string sign(const Progress& progress);

 private:
  void keep(const std::string& note) const;

  const Log& log_;
  std::string origin_;
  Path file_;
  FileLock lock_;
  SecretKey key_ = SecretKey::generate();
  std::optional<Checkpoint> last_;
};

}  // namespace meshledger::eventlog
