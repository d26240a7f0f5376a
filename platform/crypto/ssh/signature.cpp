#include "platform/crypto/ssh/signature.hpp"

#include <array>
#include <stdexcept>

#include <openssl/evp.h>

#include "platform/crypto/digest.hpp"
#include "platform/crypto/ssh/verification.hpp"
#include "platform/crypto/ssh/wire.hpp"
#include "platform/limits.hpp"

namespace meshledger::ssh {
namespace {

constexpr std::string_view signature_magic = "SSHSIG";
constexpr std::string_view signature_label = "SSH SIGNATURE";

/// They point into the bytes that were read.
struct SignatureParts {
  std::string_view key;
  std::string_view name_space;
  std::string_view hash;
  std::string_view algorithm;
  std::string_view value;
  /// A token's byte of flags and its counter, which it signs too. Empty for other keys.
  std::string_view token_state;

  static std::optional<SignatureParts> of(std::string_view bytes);

  bool shows_touch() const {
    constexpr unsigned user_present = 1;
    return !token_state.empty() && (as_octets(token_state).front() & user_present) != 0;
  }
};

std::optional<SignatureParts> SignatureParts::of(std::string_view bytes) {
  constexpr std::size_t token_state_bytes = 1 + sizeof(std::uint32_t);
  WireReader outer{bytes};
  outer.expect(bytes.size() <= limits::ssh_signature_bytes &&
               outer.bytes(signature_magic.size()) == signature_magic && outer.uint32() == 1);
  SignatureParts parts;
  parts.key = outer.string();
  parts.name_space = outer.string();
  outer.string();  // Reserved, and to be ignored.
  parts.hash = outer.string();
  outer.expect(is_key(parts.key) && (parts.hash == "sha256" || parts.hash == "sha512"));

  WireReader inner{outer.string()};
  parts.algorithm = inner.string();
  parts.value = inner.string();
  if (is_security_key(parts.key)) parts.token_state = inner.bytes(token_state_bytes);
  return outer.is_finished() && inner.is_finished() ? std::optional{parts} : std::nullopt;
}

std::string digest_by(std::string_view hash, std::string_view message) {
  std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
  std::size_t size = 0;
  if (EVP_Q_digest(nullptr, std::string{hash}.c_str(), nullptr, message.data(), message.size(),
                   digest.data(), &size) != 1)
    throw std::runtime_error{"OpenSSL cannot compute SHA-2"};
  return std::string{as_chars(std::span{digest}.first(size))};
}

/// What the private key was given to sign.
std::string signed_data_of(const KeyParts& key, const SignatureParts& signature,
                           std::string_view statement) {
  auto data = std::string{signature_magic} + wire_strings({signature.name_space, "", signature.hash,
                                                           digest_by(signature.hash, statement)});
  if (!key.type.is_security_key) return data;
  return std::string{sha256({key.application}).view()}
      .append(signature.token_state)
      .append(sha256({data}).view());
}

}  // namespace

bool is_signature(std::string_view bytes) { return SignatureParts::of(bytes).has_value(); }

bool verify(std::string_view key, std::string_view statement, std::string_view signature) {
  const auto signer = KeyParts::of(key);
  const auto parts = SignatureParts::of(signature);
  return signer && parts && parts->key == key && parts->name_space == signature_namespace &&
         (!signer->type.is_security_key || parts->shows_touch()) &&
         is_valid(*signer, signed_data_of(*signer, *parts, statement), parts->algorithm,
                  parts->value);
}

bool shows_touch(std::string_view key, std::string_view signature) {
  const auto parts = SignatureParts::of(signature);
  return parts && parts->key == key && parts->shows_touch();
}

std::string armour_of(const AnySignature& signature) {
  return armoured(signature_label, signature.view());
}

std::optional<AnySignature> signature_in(std::string_view armour) {
  const auto bytes = unarmoured(signature_label, armour);
  return bytes && is_signature(*bytes) ? AnySignature::from(*bytes) : std::nullopt;
}

std::optional<Signer> claimed_signer_of(const AnySignature& signature) {
  const auto parts = SignatureParts::of(signature.view());
  return parts ? Signer::from(parts->key) : std::nullopt;
}

}  // namespace meshledger::ssh
