#pragma once

#include <optional>
#include <string>

#include "platform/crypto/signing.hpp"
#include "platform/os/file.hpp"
#include "schema/ids.hpp"

/// The key with which this machine signs a ledger's checkpoints and test runs.
namespace meshledger::settings {

/// Where the folder `keys` has that ledger's key, or would have it.
Path key_file_of(const Path& keys, const LedgerId& ledger);

/// What a key's file holds.
struct StoredKey {
  SecretKey key;
  /// The last checkpoint that it signed, or empty.
  std::string note;

  /// Nothing if the folder `keys` has none for that ledger. Creates nothing.
  static std::optional<StoredKey> find(const Path& keys, const LedgerId& ledger);
};

[[noreturn]] void reject_key_file(const Path& file);

/// The key alone, found in the same way.
std::optional<SecretKey> find_ledger_key(const Path& keys, const LedgerId& ledger);

/// Makes the key if there is none yet, and only then waits for a LedgerKeyFile that is open.
SecretKey ledger_key(const Path& keys, const Path& ledger_folder, const LedgerId& ledger);

/// The key's file, which also holds the last checkpoint that the key signed. While it is open, no
/// other process opens one in that folder.
class LedgerKeyFile {
 public:
  /// Makes the key if there is none yet. Throws if `keys` lies in the ledger's folder.
  LedgerKeyFile(const Path& keys, const Path& ledger_folder, const LedgerId& ledger);

  const SecretKey& key() const { return stored_.key; }
  /// Empty if the key has signed no checkpoint.
  const std::string& note() const { return stored_.note; }
  /// Returns once the disk has it. Throws if a person has replaced or removed the file since it was
  /// opened, which the lock does not prevent. Theirs may be the only copy of another key.
  void keep(std::string note);

  [[noreturn]] void reject_as_damaged() const;

 private:
  Path path_;
  FileLock lock_;
  /// Of the file, as it was last read or written. Empty if there was none.
  std::string content_;
  StoredKey stored_{.key = SecretKey::generate(), .note = ""};
};

}  // namespace meshledger::settings
