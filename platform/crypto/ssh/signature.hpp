#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/crypto/signer.hpp"

/// The signatures of `ssh-keygen -Y sign`, which OpenSSH's PROTOCOL.sshsig specifies. As an
/// AnySignature, one is the bytes inside its armour.
namespace meshledger::ssh {

/// A signature in any other namespace, such as a commit's in "git", is none of ours.
inline constexpr std::string_view signature_namespace = "meshledger";

/// These three make up the SignerKind.
bool is_signature(std::string_view bytes);
/// A security key's signature is valid only with a touch, as it is to sshd. Any program that can
/// read the key's handle can ask the token to sign without one.
bool verify(std::string_view key, std::string_view statement, std::string_view signature);
bool shows_touch(std::string_view key, std::string_view signature);

/// The text that `ssh-keygen -Y verify` reads.
std::string armour_of(const AnySignature& signature);
std::optional<AnySignature> signature_in(std::string_view armour);

/// The key that a signature names, which proves nothing until `Signer::has_signed` agrees.
std::optional<Signer> claimed_signer_of(const AnySignature& signature);

}  // namespace meshledger::ssh
