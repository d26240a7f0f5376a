#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mesh/core/history.hpp"
#include "platform/os/file.hpp"
#include "schema/refusal.hpp"

namespace meshledger::approvals {

/// Obtains a passphrase. It is called only when one is needed, so it may prompt a person.
using PassphraseSource = std::function<std::string()>;

/// The file of an approver's private key. Every program of the same user can read the file, so a
/// person's key is never written or used without a passphrase.
class KeyFile {
 public:
  /// `keys` is the folder of all keys. Throws for a name that could not be enrolled.
  KeyFile(const Path& keys, AgentId name, bool is_machine);
  KeyFile(const Path& keys, const ApproverEnrolled& approver)
      : KeyFile{keys, approver.name, approver.is_machine} {}

  const Path& path() const { return path_; }

  /// Writes a new key. Only a machine's key may be made without a `new_passphrase`.
  Outcome<SecretKey> create(const std::optional<std::string>& new_passphrase) const;
  Outcome<SecretKey> open(const PassphraseSource& passphrase) const;
  /// Encrypts a key that has no passphrase. After a crash the file holds the key in either form.
  std::optional<Refusal> protect(const PassphraseSource& new_passphrase) const;

 private:
  AgentId name_;
  bool is_machine_;
  Path path_;
};

/// The enrolled approvers who have a key file in `keys`, oldest first.
std::vector<ApproverEnrolled> approvers_with_keys(const mesh::History& history, const Path& keys);

/// The people whose key files in `keys` have no passphrase, whichever ledgers enrol them.
std::vector<AgentId> unprotected_people(const Path& keys);

}  // namespace meshledger::approvals
