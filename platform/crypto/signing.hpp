#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/formats/bytes.hpp"

namespace meshledger {

using PublicKey = Bytes<32, struct PublicKeyTag>;
using Signature = Bytes<64, struct SignatureTag>;

/// An Ed25519 private key. Its holder knows it as a token; the log keeps only the public half.
class SecretKey {
 public:
  using Seed = Bytes<32, struct SeedTag>;

  explicit SecretKey(const Seed& seed) : seed_{seed} {}
  static SecretKey generate();
  /// Nothing if `token` is not of the form that `token()` returns.
  static std::optional<SecretKey> from_token(std::string_view token);

  /// Nothing unless `pem` is an Ed25519 key in PKCS #8 that `passphrase` opens.
  static std::optional<SecretKey> from_pem(std::string_view pem, std::string_view passphrase);
  static bool is_encrypted(std::string_view pem);

  std::string token() const;
  /// Encrypted, unless `passphrase` is empty.
  std::string pem(std::string_view passphrase) const;
  PublicKey public_key() const;
  Signature sign(std::string_view statement) const;

 private:
  Seed seed_;
};

/// As a SubjectPublicKeyInfo, which is what `openssl pkey -pubout` writes.
std::string pem_of(const PublicKey& key);

bool is_signed_by(const PublicKey& key, std::string_view statement, const Signature& signature);

}  // namespace meshledger
