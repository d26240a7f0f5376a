#include "platform/crypto/signer.hpp"

#include <algorithm>
#include <array>

#include "platform/crypto/passkey.hpp"
#include "platform/crypto/ssh/public_key.hpp"
#include "platform/crypto/ssh/signature.hpp"

namespace meshledger {
namespace {

bool verify_ed25519(std::string_view key, std::string_view statement, std::string_view signature) {
  const auto raw_key = PublicKey::from(key);
  const auto raw_signature = Signature::from(signature);
  return raw_key && raw_signature && is_signed_by(*raw_key, statement, *raw_signature);
}

/// Ed25519 stays first, for `is_raw` and the constructor from a PublicKey.
constexpr std::array<SignerKind, 3> all_signer_kinds{{
    {.field = "key",
     .text_form = "64 hex digits",
     .is_key = [](std::string_view bytes) { return bytes.size() == PublicKey::size; },
     .is_signature = [](std::string_view bytes) { return bytes.size() == Signature::size; },
     .parse_key = from_hex,
     .format_key = to_hex,
     .verify = verify_ed25519},
    passkey::kind,
    {.field = "ssh",
     .text_form = "the whole line from a .pub file, of an Ed25519, ECDSA or sk- key, or of an RSA "
                  "key with at least 2048 bits",
     .is_key = ssh::is_key,
     .is_signature = ssh::is_signature,
     .parse_key = ssh::key_in,
     .format_key = ssh::format_key,
     .verify = ssh::verify,
     .shows_presence = ssh::shows_touch},
}};

}  // namespace

std::span<const SignerKind> signer_kinds() { return all_signer_kinds; }

std::optional<AnySignature> AnySignature::from(std::string_view bytes) {
  const auto accepts = [bytes](const SignerKind& kind) { return kind.is_signature(bytes); };
  if (std::ranges::none_of(all_signer_kinds, accepts)) return std::nullopt;
  return AnySignature{bytes};
}

std::optional<AnySignature> AnySignature::of_hex(std::string_view digits) {
  return from(from_hex(digits).value_or(""));
}

Signer::Signer(const PublicKey& key) : Signer{all_signer_kinds.front(), key.view()} {}

std::optional<Signer> Signer::from(std::string_view bytes) {
  for (const auto& kind : all_signer_kinds) {
    if (kind.is_key(bytes)) return Signer{kind, bytes};
  }
  return std::nullopt;
}

std::optional<Signer> Signer::of_hex(std::string_view digits) {
  return from(from_hex(digits).value_or(""));
}

std::optional<Signer> Signer::parse(const SignerKind& kind, std::string_view text) {
  auto signer = from(kind.parse_key(text).value_or(""));
  return signer && signer->kind().field == kind.field ? signer : std::nullopt;
}

}  // namespace meshledger
