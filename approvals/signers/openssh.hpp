#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/crypto/signer.hpp"
#include "platform/os/environment.hpp"
#include "schema/refusal.hpp"

namespace meshledger::approvals {

/// Runs ssh-keygen and ssh-add, which alone handle private keys and talk to the SSH agent and to
/// tokens. Each function throws if the program that it needs is not on PATH.
class OpenSsh {
 public:
  explicit OpenSsh(Environment environment) : environment_{std::move(environment)} {}

  /// The keys in the agent that SSH_AUTH_SOCK names. None if it is locked or does not answer.
  std::vector<Signer> keys_in_agent() const;

  /// The public half of a private key in PEM format. Nothing if that has a passphrase.
  std::optional<Signer> public_half_of(std::string_view private_key) const;

  /// Without a `passphrase`, ssh-keygen asks for one if the file needs it. Neither of these checks
  /// the signature.
  Outcome<AnySignature> sign_with_file(const Path& file, std::string_view statement,
                                       const std::optional<std::string>& passphrase) const;
  Outcome<AnySignature> sign_in_agent(const Signer& key, std::string_view statement) const;

  /// Asks the agent for a signature that is good for nothing. True if that comes soon, and with no
  /// touch. An agent that asks a person shows its prompt, which the person should refuse.
  bool agent_signs_unattended(const Signer& key) const;

 private:
  Environment environment_;
};

}  // namespace meshledger::approvals
