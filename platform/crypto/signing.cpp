#include "platform/crypto/signing.hpp"

#include <stdexcept>

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "platform/handle.hpp"

namespace meshledger {
namespace {

using Key = Handle<EVP_PKEY, EVP_PKEY_free>;
using Operation = Handle<EVP_MD_CTX, EVP_MD_CTX_free>;
using Stream = Handle<BIO, BIO_free_all>;

/// Lets people and secret scanners recognise a token.
constexpr std::string_view token_prefix = "mlt_";

/// Of PBKDF2 with SHA-256. OpenSSL's own 2,048 would hardly slow a search for the passphrase.
constexpr int stretching_rounds = 600'000;

void require_ed25519(bool ok) {
  if (!ok) throw std::runtime_error{"OpenSSL cannot compute Ed25519"};
}

Key private_key(std::span<const std::uint8_t> seed) {
  Key key{EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seed.data(), seed.size())};
  require_ed25519(key != nullptr);
  return key;
}

Key verifying_key(const PublicKey& key) {
  Key result{
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.octets.data(), PublicKey::size)};
  require_ed25519(result != nullptr);
  return result;
}

std::string text_written_to(const Stream& stream) {
  std::string text(BIO_ctrl_pending(stream.get()), '\0');
  require_ed25519(BIO_read(stream.get(), text.data(), static_cast<int>(text.size())) > 0);
  return text;
}

}  // namespace

SecretKey SecretKey::generate() { return SecretKey{Seed::random()}; }

std::optional<SecretKey> SecretKey::from_token(std::string_view token) {
  if (!token.starts_with(token_prefix)) return std::nullopt;
  const auto seed = Seed::of_hex(token.substr(token_prefix.size()));
  if (!seed) return std::nullopt;
  return SecretKey{*seed};
}

std::string SecretKey::token() const { return std::string{token_prefix} + seed_.hex(); }

std::optional<SecretKey> SecretKey::from_pem(std::string_view pem, std::string_view passphrase) {
  const Stream stream{BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))};
  std::string phrase{passphrase};
  const Key key{PEM_read_bio_PrivateKey(stream.get(), nullptr, nullptr, phrase.data())};
  if (!key || EVP_PKEY_get_id(key.get()) != EVP_PKEY_ED25519) return std::nullopt;
  Seed seed;
  auto size = Seed::size;
  require_ed25519(EVP_PKEY_get_raw_private_key(key.get(), seed.octets.data(), &size) == 1);
  return SecretKey{seed};
}

bool SecretKey::is_encrypted(std::string_view pem) {
  return pem.find(PEM_STRING_PKCS8) != std::string_view::npos;
}

std::string SecretKey::pem(std::string_view passphrase) const {
  const Handle<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> plain{
      EVP_PKEY2PKCS8(private_key(seed_.octets).get())};
  const Stream stream{BIO_new(BIO_s_mem())};
  require_ed25519(plain && stream);
  if (passphrase.empty()) {
    require_ed25519(PEM_write_bio_PKCS8_PRIV_KEY_INFO(stream.get(), plain.get()) == 1);
  } else {
    const Handle<X509_SIG, X509_SIG_free> encrypted{
        PKCS8_encrypt(-1, EVP_aes_256_cbc(), passphrase.data(), static_cast<int>(passphrase.size()),
                      nullptr, 0, stretching_rounds, plain.get())};
    require_ed25519(encrypted && PEM_write_bio_PKCS8(stream.get(), encrypted.get()) == 1);
  }
  return text_written_to(stream);
}

PublicKey SecretKey::public_key() const {
  PublicKey key;
  auto size = PublicKey::size;
  const auto pair = private_key(seed_.octets);
  require_ed25519(EVP_PKEY_get_raw_public_key(pair.get(), key.octets.data(), &size) == 1);
  return key;
}

Signature SecretKey::sign(std::string_view statement) const {
  const auto key = private_key(seed_.octets);
  const Operation signing{EVP_MD_CTX_new()};
  require_ed25519(signing &&
                  EVP_DigestSignInit(signing.get(), nullptr, nullptr, nullptr, key.get()) == 1);

  Signature signature;
  auto size = Signature::size;
  require_ed25519(EVP_DigestSign(signing.get(), signature.octets.data(), &size,
                                 as_octets(statement).data(), statement.size()) == 1);
  return signature;
}

std::string pem_of(const PublicKey& key) {
  const Stream stream{BIO_new(BIO_s_mem())};
  require_ed25519(stream && PEM_write_bio_PUBKEY(stream.get(), verifying_key(key).get()) == 1);
  return text_written_to(stream);
}

bool is_signed_by(const PublicKey& key, std::string_view statement, const Signature& signature) {
  const auto signer = verifying_key(key);
  const Operation check{EVP_MD_CTX_new()};
  require_ed25519(check != nullptr);
  require_ed25519(EVP_DigestVerifyInit(check.get(), nullptr, nullptr, nullptr, signer.get()) == 1);
  return EVP_DigestVerify(check.get(), signature.octets.data(), Signature::size,
                          as_octets(statement).data(), statement.size()) == 1;
}

}  // namespace meshledger
