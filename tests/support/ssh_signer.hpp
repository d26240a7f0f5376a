#pragma once

#include <string>

#include "platform/crypto/digest.hpp"
#include "platform/crypto/signer.hpp"
#include "platform/crypto/ssh/wire.hpp"

namespace meshledger::testing {

/// An Ed25519 SSH key, for the tests that need many signatures. tests/binary has ssh-keygen's own.
class SshSigner {
 public:
  Signer key() const { return Signer::from(wire_key()).value_or(Signer{}); }

  AnySignature sign(std::string_view statement) const {
    using namespace std::string_literals;
    const auto scope = ssh::wire_strings({"meshledger", "", "sha256"});
    const auto value =
        secret_.sign("SSHSIG" + scope + ssh::wire_strings({sha256({statement}).view()}));
    const auto bytes = "SSHSIG\0\0\0\1"s + ssh::wire_strings({wire_key()}) + scope +
                       ssh::wire_strings({ssh::wire_strings({"ssh-ed25519", value.view()})});
    return AnySignature::from(bytes).value_or(AnySignature{});
  }

 private:
  std::string wire_key() const {
    return ssh::wire_strings({"ssh-ed25519", secret_.public_key().view()});
  }

  SecretKey secret_ = SecretKey::generate();
};

}  // namespace meshledger::testing
