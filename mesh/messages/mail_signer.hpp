#pragma once

#include <map>
#include <optional>
#include <string>

#include "eventlog/batch.hpp"
#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

/// What an agent's mail is signed with.
struct MailKey {
  AgentId agent;
  SecretKey secret;
  /// The public half, which takes as long to work out as a signature.
  Signer key;
  /// For a key that is not the token's own.
  std::optional<Seal> delegation{};

  /// Nothing unless the caller has a token, whose key `secret` then is.
  static std::optional<MailKey> of(const Caller& caller, const std::optional<SecretKey>& secret);
};

/// Signs agents' mail, for one thread. Each signature vouches for the last that this signer made
/// with the same key, so the verifier checks one for a whole session, and not one for each commit.
class MailSigner {
 public:
  /// Appends one signature on all the mail that the agent has written in `batch` from `start` on,
  /// if there is any. It is lawful even if the agent has left since.
  void sign(eventlog::Batch& batch, const MailKey& key, Position start);
  void sign(eventlog::Batch& batch, const MailKey& key) { sign(batch, key, batch.start()); }

 private:
  struct Made {
    Position position;
    /// Of the log that ended with it.
    Digest root;
  };

  std::optional<Position> last_by(const Signer& key, const eventlog::Batch& batch) const;

  /// By the key's bytes.
  std::map<std::string, Made, std::less<>> last_;
};

}  // namespace meshledger::mesh
