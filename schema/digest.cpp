#include "schema/digest.hpp"

#include <stdexcept>

#include <openssl/evp.h>

#include "schema/handle.hpp"

namespace meshledger {

Digest sha256(std::initializer_list<std::string_view> parts) {
  // Finding the algorithm and making a context each cost more than hashing an event.
  static const Handle<EVP_MD, EVP_MD_free> algorithm{EVP_MD_fetch(nullptr, "SHA256", nullptr)};
  thread_local const Handle<EVP_MD_CTX, EVP_MD_CTX_free> context{EVP_MD_CTX_new()};

  bool ok = context && EVP_DigestInit_ex2(context.get(), algorithm.get(), nullptr) == 1;
  for (const auto part : parts) {
    ok = ok && EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1;
  }
  Digest digest;
  ok = ok && EVP_DigestFinal_ex(context.get(), digest.octets.data(), nullptr) == 1;
  if (!ok) throw std::runtime_error{"OpenSSL cannot compute SHA-256"};
  return digest;
}

}  // namespace meshledger
