#include "platform/crypto/ssh/public_key.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "platform/crypto/digest.hpp"
#include "platform/crypto/ssh/wire.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/limits.hpp"

namespace meshledger::ssh {
namespace {

constexpr KeyType ed25519_type(std::string_view name, bool is_security_key) {
  return {.name = name,
          .algorithm = Algorithm::ed25519,
          .is_security_key = is_security_key,
          .point_bytes = 32};
}

constexpr KeyType p256_type(std::string_view name, bool is_security_key) {
  return {.name = name,
          .algorithm = Algorithm::ecdsa,
          .is_security_key = is_security_key,
          .curve = "nistp256",
          .group = "P-256",
          .hash = "SHA256",
          .point_bytes = 65};
}

constexpr std::array key_types{ed25519_type("ssh-ed25519", false),
                               ed25519_type("sk-ssh-ed25519@openssh.com", true),
                               p256_type("ecdsa-sha2-nistp256", false),
                               p256_type("sk-ecdsa-sha2-nistp256@openssh.com", true),
                               KeyType{.name = "ecdsa-sha2-nistp384",
                                       .algorithm = Algorithm::ecdsa,
                                       .curve = "nistp384",
                                       .group = "P-384",
                                       .hash = "SHA384",
                                       .point_bytes = 97},
                               KeyType{.name = "ecdsa-sha2-nistp521",
                                       .algorithm = Algorithm::ecdsa,
                                       .curve = "nistp521",
                                       .group = "P-521",
                                       .hash = "SHA512",
                                       .point_bytes = 133},
                               KeyType{.name = "ssh-rsa", .algorithm = Algorithm::rsa}};

std::optional<KeyType> key_type_named(std::string_view name) {
  const auto* found = std::ranges::find(key_types, name, &KeyType::name);
  return found == key_types.end() ? std::nullopt : std::optional{*found};
}

std::size_t bits_in(std::string_view number) {
  if (number.empty()) return 0;
  const auto unused = static_cast<std::size_t>(std::countl_zero(as_octets(number).front()));
  return (number.size() * CHAR_BIT) - unused;
}

void read_rsa_key(WireReader& reader, KeyParts& key) {
  key.exponent = reader.positive_number();
  key.modulus = reader.positive_number();
  // With an exponent of 1 anyone could sign, and a long one would make checking slow.
  reader.expect(bits_in(key.exponent) > 1 && key.exponent.size() <= sizeof(std::uint64_t));
  const auto bits = bits_in(key.modulus);
  reader.expect(bits >= limits::least_rsa_bits && bits <= limits::most_rsa_bits);
}

void read_curve_key(WireReader& reader, KeyParts& key) {
  constexpr char uncompressed = 4;
  const bool is_ecdsa = key.type.algorithm == Algorithm::ecdsa;
  if (is_ecdsa) reader.expect(reader.string() == key.type.curve);
  key.point = reader.string();
  reader.expect(key.point.size() == key.type.point_bytes &&
                (!is_ecdsa || key.point.starts_with(uncompressed)));
  if (key.type.is_security_key) key.application = reader.string();
}

std::string only_line_of(std::string_view text) {
  std::istringstream lines{std::string{without_byte_order_mark(text)}};
  std::string found;
  for (std::string line; std::getline(lines, line);) {
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) continue;
    if (!found.empty()) throw std::invalid_argument{"it has several lines; give one key"};
    found = line;
  }
  return found;
}

/// Says why no key has this first word.
const char* fault_of_type(std::string_view name) {
  if (name.ends_with("-cert-v01@openssh.com")) return "it is a certificate; give the key itself";
  if (name == "ssh-dss") return "it is a DSA key, which is too weak; make an Ed25519 key";
  return "it should be a line such as `ssh-ed25519 AAAA…`, of an Ed25519, ECDSA, RSA or sk- key";
}

}  // namespace

std::optional<KeyParts> KeyParts::of(std::string_view key) {
  WireReader reader{key};
  const auto type = key_type_named(reader.string());
  if (!type || key.size() > limits::ssh_key_bytes) return std::nullopt;
  KeyParts parts{.type = *type};
  (type->algorithm == Algorithm::rsa ? read_rsa_key : read_curve_key)(reader, parts);
  return reader.is_finished() ? std::optional{parts} : std::nullopt;
}

bool is_key(std::string_view bytes) { return KeyParts::of(bytes).has_value(); }

bool is_security_key(std::string_view bytes) {
  const auto key = KeyParts::of(bytes);
  return key && key->type.is_security_key;
}

std::string parse_key(std::string_view text) {
  if (text.size() > limits::ssh_text_bytes) throw std::invalid_argument{"it is too long"};
  if (text.find("PRIVATE KEY-----") != std::string_view::npos)
    throw std::invalid_argument{"it is a private key; give the line from its .pub file"};
  if (text.find("BEGIN SSH2 PUBLIC KEY") != std::string_view::npos)
    throw std::invalid_argument{"it is in SSH2's format; convert it with `ssh-keygen -i -f FILE`"};
  std::string name;
  std::string encoded;
  std::istringstream{only_line_of(text)} >> name >> encoded;
  const auto type = key_type_named(name);
  if (!type) throw std::invalid_argument{fault_of_type(name)};

  auto key = from_base64(encoded).value_or("");
  if (const auto parts = KeyParts::of(key); parts && parts->type.name == name) return key;
  if (type->algorithm != Algorithm::rsa)
    throw std::invalid_argument{"it is cut short or damaged; copy the whole line again"};
  throw std::invalid_argument{
      fmt::format("it is damaged, or is an RSA key of fewer than {} bits; copy the whole line "
                  "again, or make an Ed25519 key",
                  limits::least_rsa_bits)};
}

std::optional<std::string> key_in(std::string_view text) {
  try {
    return parse_key(text);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::string format_key(std::string_view key) {
  return fmt::format("{} {}", WireReader{key}.string(), to_base64(key));
}

std::string fingerprint_of(std::string_view key) {
  const auto digest = to_base64(sha256({key}).view());
  return "SHA256:" + digest.substr(0, digest.find('='));
}

}  // namespace meshledger::ssh
