#include "platform/crypto/digest.hpp"

#include <stdexcept>

#include <openssl/evp.h>

namespace meshledger {
namespace {

void require(bool ok) {
  if (!ok) throw std::runtime_error{"OpenSSL cannot compute SHA-256"};
}

}  // namespace

Hasher::Hasher() : context_{EVP_MD_CTX_new()} { restart(); }

void Hasher::add(std::string_view bytes) {
  require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

Digest Hasher::finish() {
  Digest digest;
  require(EVP_DigestFinal_ex(context_.get(), digest.octets.data(), nullptr) == 1);
  restart();
  return digest;
}

void Hasher::release(EVP_MD_CTX* context) { EVP_MD_CTX_free(context); }

void Hasher::restart() {
  // Finding the algorithm costs more than hashing an event.
  static const Handle<EVP_MD, EVP_MD_free> algorithm{EVP_MD_fetch(nullptr, "SHA256", nullptr)};
  require(context_ && EVP_DigestInit_ex2(context_.get(), algorithm.get(), nullptr) == 1);
}

Digest sha256(std::initializer_list<std::string_view> parts) {
  // So does making a context.
  thread_local Hasher hasher;
  for (const auto part : parts) hasher.add(part);
  return hasher.finish();
}

}  // namespace meshledger
