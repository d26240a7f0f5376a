#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// SSH public keys in their wire form: RFC 8709 for Ed25519, RFC 5656 for ECDSA, RFC 4253 for RSA,
/// and OpenSSH's PROTOCOL.u2f for the keys of FIDO tokens.
namespace meshledger::ssh {

enum class Algorithm : std::uint8_t { ed25519, ecdsa, rsa };

struct KeyType {
  std::string_view name;
  Algorithm algorithm;
  /// Whether a FIDO token holds the private key.
  bool is_security_key = false;
  /// For ECDSA: the curve as SSH and as OpenSSL name it, and the hash that goes with it.
  std::string_view curve{};
  const char* group = nullptr;
  const char* hash = nullptr;
  /// The length of the public point, for all but RSA.
  std::size_t point_bytes = 0;
};

/// The parts of a key. They point into the bytes that were read.
struct KeyParts {
  KeyType type;
  std::string_view point{};
  std::string_view exponent{};
  std::string_view modulus{};
  /// What a token made the key for, which is usually "ssh:".
  std::string_view application{};

  /// Nothing for another type, a weak key, or any but the one usual encoding: a key that had two
  /// could be listed for two people.
  static std::optional<KeyParts> of(std::string_view key);
};

bool is_key(std::string_view bytes);
bool is_security_key(std::string_view bytes);

/// Reads `TYPE BASE64 [COMMENT]`, as in a .pub file, beside which the text may have blank lines and
/// comment lines. Throws std::invalid_argument with a clause that says what is wrong. The clause
/// quotes nothing of the text, which could be a private key.
std::string parse_key(std::string_view text);
/// The same, with nothing in place of the exception.
std::optional<std::string> key_in(std::string_view text);

/// `TYPE BASE64`.
std::string format_key(std::string_view key);
/// `SHA256:…`, as `ssh-keygen -l` prints it.
std::string fingerprint_of(std::string_view key);

}  // namespace meshledger::ssh
