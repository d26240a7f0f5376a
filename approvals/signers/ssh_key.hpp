#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/crypto/signer.hpp"
#include "platform/os/environment.hpp"
#include "schema/refusal.hpp"

namespace meshledger::approvals {

/// An SSH key as this user can reach it: in a file, in the SSH agent, or not at all.
class SshKey {
 public:
  /// `name` is a private key's file, a .pub file, or the public key itself, with or without git's
  /// `key::` before it. Throws std::invalid_argument.
  static SshKey named(const std::string& name, const Environment& environment);
  /// The key that git's `user.signingkey` names in `directory`. Nothing if that is unset, or is for
  /// GnuPG. Throws std::invalid_argument.
  static std::optional<SshKey> of_git(const Path& directory, const Environment& environment);
  /// Git's key, the pairs in ~/.ssh and the agent's keys, each once. It passes over what it cannot
  /// read, and opens no private key that git does not name.
  static std::vector<SshKey> all_of_user(const Path& directory, const Environment& environment);
  /// The one of `known` that has this public key, or else one whose file is not known.
  static SshKey among(const std::vector<SshKey>& known, const Signer& signer,
                      const Environment& environment);

  /// The private key is looked for in `file`, in ~/.ssh and in the agent.
  SshKey(Signer signer, Environment environment, std::optional<Path> file = std::nullopt);

  const Signer& signer() const { return signer_; }
  /// Its file or else its fingerprint, for a message.
  std::string label() const;

  bool is_in_agent() const;
  /// Whether a file or the agent has the private key.
  bool can_sign() const;

  /// Signs in the agent if that has the key, and otherwise with the file. A `passphrase` chooses
  /// the file. It may prompt at the terminal, and wait for a touch. The signature has been checked.
  Outcome<AnySignature> sign(std::string_view statement,
                             const std::optional<std::string>& passphrase = std::nullopt) const;

  /// These two refuse a key with which any program of this user could sign, with no prompt or
  /// touch. The first only reads files.
  std::optional<Refusal> check_files() const;
  /// This one asks the agent for a trial signature, so the agent may show a prompt.
  std::optional<Refusal> check_agent() const;

 private:
  struct PrivateFile {
    Path path;
    bool is_encrypted;
    bool asks_for_touch;
  };

  /// Every copy of the private key that can be found, the named one first.
  std::vector<PrivateFile> private_files() const;
  Outcome<AnySignature> ask_to_sign(std::string_view statement,
                                    const std::optional<std::string>& passphrase) const;

  Signer signer_;
  Environment environment_;
  std::optional<Path> file_;
};

}  // namespace meshledger::approvals
