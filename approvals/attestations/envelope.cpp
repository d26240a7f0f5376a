#include "approvals/attestations/envelope.hpp"

#include <fmt/format.h>

#include "platform/crypto/ssh/public_key.hpp"
#include "platform/crypto/ssh/wire.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view in_toto_type = "application/vnd.in-toto+json";

/// The key's OpenSSH fingerprint. DSSE leaves the form open, but the Go library beneath cosign and
/// other verifiers works this one out for a bare key, and skips a signature that has any other.
std::string key_id_of(const PublicKey& key) {
  return ssh::fingerprint_of(ssh::wire_strings({"ssh-ed25519", key.view()}));
}

}  // namespace

std::string envelope_of(const JsonObject& statement, const SecretKey& key) {
  const auto payload = to_text(statement);
  const auto signature = key.sign(fmt::format("DSSEv1 {} {} {} {}", in_toto_type.size(),
                                              in_toto_type, payload.size(), payload));
  JsonArray signatures;
  signatures.emplace_back(
      object_of({{"keyid", key_id_of(key.public_key())}, {"sig", to_base64(signature.view())}}));
  return to_text(object_of({{"payloadType", in_toto_type},
                            {"payload", to_base64(payload)},
                            {"signatures", std::move(signatures)}})) +
         '\n';
}

}  // namespace meshledger::approvals
