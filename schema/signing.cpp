#include "schema/signing.hpp"

#include <stdexcept>

#include <openssl/evp.h>

#include "schema/handle.hpp"

namespace meshledger {
namespace {

using Key = Handle<EVP_PKEY, EVP_PKEY_free>;
using Operation = Handle<EVP_MD_CTX, EVP_MD_CTX_free>;

/// Lets people and secret scanners recognise a token.
constexpr std::string_view token_prefix = "mlt_";

void require(bool ok) {
  if (!ok) throw std::runtime_error{"OpenSSL cannot compute Ed25519"};
}

Key private_key(std::span<const std::uint8_t> seed) {
  Key key{EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seed.data(), seed.size())};
  require(key != nullptr);
  return key;
}

}  // namespace

SecretKey SecretKey::generate() { return SecretKey{Seed::random()}; }

std::optional<SecretKey> SecretKey::from_token(std::string_view token) {
  if (!token.starts_with(token_prefix)) return std::nullopt;
  const auto seed = Seed::from(from_hex(token.substr(token_prefix.size())).value_or(""));
  if (!seed) return std::nullopt;
  return SecretKey{*seed};
}

std::string SecretKey::token() const { return std::string{token_prefix} + seed_.hex(); }

PublicKey SecretKey::public_key() const {
  PublicKey key;
  auto size = PublicKey::size;
  const auto pair = private_key(seed_.octets);
  require(EVP_PKEY_get_raw_public_key(pair.get(), key.octets.data(), &size) == 1);
  return key;
}

Signature SecretKey::sign(std::string_view statement) const {
  const auto key = private_key(seed_.octets);
  const Operation signing{EVP_MD_CTX_new()};
  require(signing && EVP_DigestSignInit(signing.get(), nullptr, nullptr, nullptr, key.get()) == 1);

  Signature signature;
  auto size = Signature::size;
  require(EVP_DigestSign(signing.get(), signature.octets.data(), &size, as_octets(statement).data(),
                         statement.size()) == 1);
  return signature;
}

bool is_signed_by(const PublicKey& key, std::string_view statement, const Signature& signature) {
  const Key signer{
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.octets.data(), PublicKey::size)};
  const Operation check{EVP_MD_CTX_new()};
  require(signer && check);
  require(EVP_DigestVerifyInit(check.get(), nullptr, nullptr, nullptr, signer.get()) == 1);
  return EVP_DigestVerify(check.get(), signature.octets.data(), Signature::size,
                          as_octets(statement).data(), statement.size()) == 1;
}

}  // namespace meshledger
