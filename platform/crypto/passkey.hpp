#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "platform/crypto/digest.hpp"
#include "platform/crypto/signer.hpp"

/// Passkeys as signers, by W3C's Web Authentication. To sign a statement is to make an assertion,
/// with user verification, whose challenge is the statement's SHA-256.
namespace meshledger::passkey {

/// Room for the longest host name and credential id, and an RSA key of 4,096 bits.
inline constexpr std::size_t most_key_bytes = 4096;
/// Browsers' assertions take about 500 bytes, and 1,200 with RSA.
inline constexpr std::size_t most_signature_bytes = 8192;

/// The host of `origin`, which is the id of its relying party. Nothing if a page there can have no
/// passkey: its host is an IP address, or it is plain HTTP and not `localhost`.
std::optional<std::string_view> relying_party_of(std::string_view origin);

/// The public half of a passkey.
struct Credential {
  /// Of the one page that may ask for its signature. A browser lets every port of a host ask, and
  /// on `localhost` another port is whatever an agent has started.
  std::string origin;
  /// By which a browser finds the passkey.
  std::string id;
  /// A SubjectPublicKeyInfo in DER, for ES256, Ed25519 or RS256.
  std::string public_key;

  /// Nothing for a signer of another kind.
  static std::optional<Credential> of(const Signer& signer);
  /// Nothing if a part is malformed, or the key is weak or for another algorithm.
  std::optional<Signer> signer() const;
};

/// What `navigator.credentials.get` gives.
struct Assertion {
  std::string authenticator_data;
  std::string client_data;
  std::string signature;

  /// Nothing for a signature of another kind.
  static std::optional<Assertion> of(const AnySignature& stored);
  /// Nothing if a part is missing or too long.
  std::optional<AnySignature> stored() const;
  /// The bytes that the authenticator signs.
  std::string signed_bytes() const;
};

/// What `navigator.credentials.create` gives. No attestation is asked for, so nothing in it is
/// signed, and it is only as good as the way by which it came.
struct Registration {
  std::string authenticator_data;
  std::string client_data;
  std::string public_key;

  /// Nothing unless a page at `origin` asked for it with this statement's challenge, and the
  /// authenticator verified its user.
  std::optional<Credential> credential(std::string_view origin, std::string_view statement) const;
};

inline Digest challenge_for(std::string_view statement) { return sha256({statement}); }
/// As client data spell it, in base64url.
std::string challenge_text_for(std::string_view statement);

// The members of its SignerKind.
bool is_key(std::string_view bytes);
bool is_signature(std::string_view bytes);
std::optional<std::string> parse_key(std::string_view text);
std::string format_key(std::string_view bytes);
bool verify(std::string_view key, std::string_view statement, std::string_view signature);

inline constexpr SignerKind kind{
    .field = "passkey",
    .text_form = "the three words that `meshledger approver add NAME --passkey` printed",
    .is_key = is_key,
    .is_signature = is_signature,
    .parse_key = parse_key,
    .format_key = format_key,
    .verify = verify,
    // An assertion without user verification does not pass `verify`.
    .shows_presence = [](std::string_view /*key*/, std::string_view /*signature*/) {
      return true;
    }};

}  // namespace meshledger::passkey
