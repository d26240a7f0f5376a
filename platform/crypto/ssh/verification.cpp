#include "platform/crypto/ssh/verification.hpp"

#include <new>
#include <vector>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "platform/crypto/signing.hpp"
#include "platform/crypto/ssh/wire.hpp"
#include "platform/handle.hpp"

namespace meshledger::ssh {
namespace {

using BigNumber = Handle<BIGNUM, BN_free>;
using KeyBuilder = Handle<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free>;

void require_memory(bool ok) {
  if (!ok) throw std::bad_alloc{};
}

BigNumber big_number_of(std::string_view digits) {
  BigNumber number{BN_bin2bn(as_octets(digits).data(), static_cast<int>(digits.size()), nullptr)};
  require_memory(number != nullptr);
  return number;
}

/// False too if OpenSSL finds the key unsound, as it does a point that is not on its curve.
bool is_valid_for(const char* family, const KeyBuilder& builder, const char* hash,
                  std::string_view data, std::string_view signature) {
  const Handle<OSSL_PARAM, OSSL_PARAM_free> parameters{OSSL_PARAM_BLD_to_param(builder.get())};
  const Handle<EVP_PKEY_CTX, EVP_PKEY_CTX_free> loader{
      EVP_PKEY_CTX_new_from_name(nullptr, family, nullptr)};
  const Handle<EVP_MD_CTX, EVP_MD_CTX_free> check{EVP_MD_CTX_new()};
  require_memory(parameters && loader && check && EVP_PKEY_fromdata_init(loader.get()) == 1);

  EVP_PKEY* loaded = nullptr;
  EVP_PKEY_fromdata(loader.get(), &loaded, EVP_PKEY_PUBLIC_KEY, parameters.get());
  const Handle<EVP_PKEY, EVP_PKEY_free> key{loaded};
  const bool holds = key &&
                     EVP_DigestVerifyInit_ex(check.get(), nullptr, hash, nullptr, nullptr,
                                             key.get(), nullptr) == 1 &&
                     EVP_DigestVerify(check.get(), as_octets(signature).data(), signature.size(),
                                      as_octets(data).data(), data.size()) == 1;
  // TLS on this thread would take what is left there for its own errors.
  ERR_clear_error();
  return holds;
}

bool is_valid_ed25519(const KeyParts& key, std::string_view data, std::string_view value) {
  const auto point = PublicKey::from(key.point);
  const auto signature = Signature::from(value);
  return point && signature && is_signed_by(*point, data, *signature);
}

/// OpenSSL takes ECDSA's two numbers in DER.
std::string der_of(std::string_view r, std::string_view s) {
  const Handle<ECDSA_SIG, ECDSA_SIG_free> pair{ECDSA_SIG_new()};
  require_memory(pair && ECDSA_SIG_set0(pair.get(), big_number_of(r).release(),
                                        big_number_of(s).release()) == 1);
  std::vector<std::uint8_t> der(static_cast<std::size_t>(i2d_ECDSA_SIG(pair.get(), nullptr)));
  auto* end = der.data();
  i2d_ECDSA_SIG(pair.get(), &end);
  return std::string{as_chars(der)};
}

bool is_valid_ecdsa(const KeyParts& key, std::string_view data, std::string_view value) {
  WireReader reader{value};
  const auto r = reader.positive_number();
  const auto s = reader.positive_number();
  if (!reader.is_finished()) return false;
  const KeyBuilder builder{OSSL_PARAM_BLD_new()};
  require_memory(builder &&
                 OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME,
                                                 key.type.group, 0) == 1 &&
                 OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY,
                                                  key.point.data(), key.point.size()) == 1);
  return is_valid_for("EC", builder, key.type.hash, data, der_of(r, s));
}

bool is_valid_rsa(const KeyParts& key, const char* hash, std::string_view data,
                  std::string_view value) {
  if (value.size() > key.modulus.size()) return false;
  const auto modulus = big_number_of(key.modulus);
  const auto exponent = big_number_of(key.exponent);
  const KeyBuilder builder{OSSL_PARAM_BLD_new()};
  require_memory(builder &&
                 OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get()) == 1 &&
                 OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get()) == 1);
  // Some agents leave out a signature's leading zeros.
  const auto padded = std::string(key.modulus.size() - value.size(), '\0').append(value);
  return is_valid_for("RSA", builder, hash, data, padded);
}

}  // namespace

bool is_valid(const KeyParts& key, std::string_view data, std::string_view algorithm,
              std::string_view value) {
  if (key.type.algorithm == Algorithm::rsa) {
    return (algorithm == "rsa-sha2-256" && is_valid_rsa(key, "SHA256", data, value)) ||
           (algorithm == "rsa-sha2-512" && is_valid_rsa(key, "SHA512", data, value));
  }
  if (algorithm != key.type.name) return false;
  return key.type.algorithm == Algorithm::ecdsa ? is_valid_ecdsa(key, data, value)
                                                : is_valid_ed25519(key, data, value);
}

}  // namespace meshledger::ssh
