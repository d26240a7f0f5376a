#include "platform/crypto/passkey.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <sstream>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#include "platform/formats/json/json.hpp"
#include "platform/handle.hpp"

namespace meshledger::passkey {
namespace {

// A key and a signature are each stored as a line of text: one of these tags, and three words.
// Even the shortest is longer than a raw Ed25519 key or signature.
constexpr std::string_view key_tag = "webauthn-public-key ";
constexpr std::string_view signature_tag = "webauthn-assertion ";

// Authenticator data: the relying party's hash, the flags, and a counter. After a registration
// there follow the authenticator's model, the length of the credential's id, and that id.
constexpr std::size_t flags_at = Digest::size;
constexpr std::size_t header_bytes = flags_at + 1 + 4;
constexpr std::size_t id_length_at = header_bytes + 16;
constexpr std::size_t id_at = id_length_at + 2;
constexpr std::size_t most_id_bytes = 1023;

constexpr unsigned user_present = 0x01;
constexpr unsigned user_verified = 0x04;
constexpr unsigned backup_eligible = 0x08;
constexpr unsigned backed_up = 0x10;
constexpr unsigned has_credential = 0x40;

using Words = std::array<std::string_view, 3>;
using Verifier = Handle<EVP_PKEY, EVP_PKEY_free>;

std::optional<Words> words_after(std::string_view tag, std::string_view line) {
  if (!line.starts_with(tag) || std::ranges::count(line, ' ') != 3) return std::nullopt;
  const auto rest = line.substr(tag.size());
  const auto first = rest.find(' ');
  const auto last = rest.rfind(' ');
  const Words words{rest.substr(0, first), rest.substr(first + 1, last - first - 1),
                    rest.substr(last + 1)};
  return std::ranges::count(words, "") == 0 ? std::optional{words} : std::nullopt;
}

std::optional<Credential> credential_in(std::string_view bytes) {
  const auto words = bytes.size() <= most_key_bytes ? words_after(key_tag, bytes) : std::nullopt;
  if (!words) return std::nullopt;
  const auto& [origin, id_text, key_text] = *words;
  auto id = from_base64(id_text);
  auto key = from_base64(key_text);
  if (!relying_party_of(origin) || !id || id->size() > most_id_bytes || !key) return std::nullopt;
  return Credential{
      .origin = std::string{origin}, .id = *std::move(id), .public_key = *std::move(key)};
}

std::optional<Assertion> assertion_in(std::string_view bytes) {
  const auto words =
      bytes.size() <= most_signature_bytes ? words_after(signature_tag, bytes) : std::nullopt;
  if (!words) return std::nullopt;
  const auto data = from_base64(words->at(0));
  const auto client_data = from_base64(words->at(1));
  const auto signature = from_base64(words->at(2));
  if (!data || data->size() < header_bytes || !client_data || !signature) return std::nullopt;
  return Assertion{
      .authenticator_data = *data, .client_data = *client_data, .signature = *signature};
}

bool is_supported(const EVP_PKEY& key) {
  if (EVP_PKEY_is_a(&key, "RSA") == 1)
    return EVP_PKEY_get_bits(&key) >= 2048 && EVP_PKEY_get_bits(&key) <= 4096;
  std::array<char, 32> curve{};
  return EVP_PKEY_is_a(&key, "ED25519") == 1 ||
         (EVP_PKEY_get_group_name(&key, curve.data(), curve.size(), nullptr) == 1 &&
          std::string_view{curve.data()} == SN_X9_62_prime256v1);
}

/// Null unless `der` is all of one key, for an algorithm that the page asks for.
Verifier verifier_for(std::string_view der) {
  const auto octets = as_octets(der);
  const auto* next = octets.data();
  Verifier key{d2i_PUBKEY(nullptr, &next, std::ssize(octets))};
  if (!key || next != std::to_address(octets.end()) || !is_supported(*key)) key.reset();
  // Whatever is left in this thread's queue, its next use of TLS would take for its own failure.
  ERR_clear_error();
  return key;
}

bool has_good_signature(const Credential& credential, const Assertion& assertion) {
  const auto key = verifier_for(credential.public_key);
  const Handle<EVP_MD_CTX, EVP_MD_CTX_free> check{EVP_MD_CTX_new()};
  if (!key || !check) return false;
  const auto* hash = EVP_PKEY_is_a(key.get(), "ED25519") == 1 ? nullptr : EVP_sha256();
  const auto bytes = assertion.signed_bytes();
  const auto signature = as_octets(assertion.signature);
  const bool is_good = EVP_DigestVerifyInit(check.get(), nullptr, hash, nullptr, key.get()) == 1 &&
                       EVP_DigestVerify(check.get(), signature.data(), signature.size(),
                                        as_octets(bytes).data(), bytes.size()) == 1;
  ERR_clear_error();
  return is_good;
}

bool has_flags(std::string_view data, unsigned flags) {
  return (as_octets(data)[flags_at] & flags) == flags;
}

/// The counter is not read. Synced passkeys leave it at zero, and a statement is good only once.
bool is_verified_for(std::string_view origin, std::string_view data) {
  const auto party = relying_party_of(origin);
  return party && data.size() >= header_bytes && data.starts_with(sha256({*party}).view()) &&
         has_flags(data, user_present | user_verified) &&
         (has_flags(data, backup_eligible) || !has_flags(data, backed_up));
}

/// Whether the browser says that a page at `origin`, in no other's frame, asked for this.
bool was_asked_for(std::string_view type, std::string_view origin, std::string_view statement,
                   std::string_view client_data) {
  const auto parsed = parse_unambiguous_json(client_data);
  if (!parsed) return false;
  const auto& is_framed = member_of(*parsed, "crossOrigin");
  return text_in(member_of(*parsed, "type")) == type &&
         text_in(member_of(*parsed, "challenge")) == challenge_text_for(statement) &&
         text_in(member_of(*parsed, "origin")) == origin &&
         (is_framed.is_null() || boolean_in(is_framed) == false) &&
         member_of(*parsed, "topOrigin").is_null();
}

}  // namespace

std::optional<std::string_view> relying_party_of(std::string_view origin) {
  const bool is_secure = origin.starts_with("https://");
  if (!is_secure && !origin.starts_with("http://")) return std::nullopt;
  const auto authority = origin.substr(origin.find('/') + 2);
  const auto host = authority.substr(0, authority.find(':'));
  if (host != authority && !from_decimal<std::uint16_t>(authority.substr(host.size() + 1)))
    return std::nullopt;
  // A browser takes a host that ends in a number for an address.
  const auto last_label = host.substr(host.rfind('.') + 1);
  const bool is_name =
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string_view::npos &&
      last_label.find_first_not_of("0123456789") != std::string_view::npos;
  return is_name && (is_secure || last_label == "localhost") ? std::optional{host} : std::nullopt;
}

std::optional<Credential> Credential::of(const Signer& signer) {
  return credential_in(signer.view());
}

std::optional<Signer> Credential::signer() const {
  return Signer::parse(kind, fmt::format("{} {} {}", origin, to_base64(id), to_base64(public_key)));
}

std::optional<Assertion> Assertion::of(const AnySignature& stored) {
  return assertion_in(stored.view());
}

std::optional<AnySignature> Assertion::stored() const {
  const auto line = fmt::format("{}{} {} {}", signature_tag, to_base64(authenticator_data),
                                to_base64(client_data), to_base64(signature));
  return is_signature(line) ? AnySignature::from(line) : std::nullopt;
}

std::string Assertion::signed_bytes() const {
  return authenticator_data + std::string{sha256({client_data}).view()};
}

std::optional<Credential> Registration::credential(std::string_view origin,
                                                   std::string_view statement) const {
  const auto& data = authenticator_data;
  if (data.size() < id_at || !is_verified_for(origin, data) || !has_flags(data, has_credential) ||
      !was_asked_for("webauthn.create", origin, statement, client_data))
    return std::nullopt;
  const auto length = as_octets(data).subspan(id_length_at);
  const auto id_bytes = (std::size_t{length[0]} << 8U) | length[1];
  if (data.size() - id_at < id_bytes) return std::nullopt;
  return Credential{
      .origin = std::string{origin}, .id = data.substr(id_at, id_bytes), .public_key = public_key};
}

std::string challenge_text_for(std::string_view statement) {
  auto text = to_base64(challenge_for(statement).view());
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

bool is_key(std::string_view bytes) { return credential_in(bytes).has_value(); }

bool is_signature(std::string_view bytes) { return assertion_in(bytes).has_value(); }

std::optional<std::string> parse_key(std::string_view text) {
  // An editor may have wrapped the line.
  std::istringstream words{std::string{text}};
  std::string bytes{key_tag};
  for (std::string word; words >> word;) bytes += word + ' ';
  bytes.pop_back();
  const auto credential = credential_in(bytes);
  return credential && verifier_for(credential->public_key) ? std::optional{bytes} : std::nullopt;
}

std::string format_key(std::string_view bytes) { return std::string{bytes.substr(key_tag.size())}; }

bool verify(std::string_view key, std::string_view statement, std::string_view signature) {
  const auto credential = credential_in(key);
  const auto assertion = assertion_in(signature);
  return credential && assertion &&
         is_verified_for(credential->origin, assertion->authenticator_data) &&
         was_asked_for("webauthn.get", credential->origin, statement, assertion->client_data) &&
         has_good_signature(*credential, *assertion);
}

}  // namespace meshledger::passkey
