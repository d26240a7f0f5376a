#include "approvals/checkpoints/checkpoint.hpp"

#include <stdexcept>
#include <vector>

#include <boost/algorithm/string.hpp>

#include "platform/formats/unicode.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view ed25519 = "\1";
constexpr std::string_view signature_mark = "— ";
constexpr std::size_t id_bytes = 4;

std::string tidied(std::string_view text) {
  return boost::trim_copy(boost::erase_all_copy(std::string{without_byte_order_mark(text)}, "\r"));
}

std::vector<std::string> split(std::string_view text, const char* separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, boost::is_any_of(separator));
}

[[noreturn]] void reject(std::string_view fault) {
  throw std::invalid_argument{
      fmt::format("this is not a checkpoint from `meshledger checkpoint`: {}", fault)};
}

Checkpoint checkpoint_in(std::string_view text) {
  const auto lines = split(text, "\n");
  if (lines.size() < 4) reject("it does not begin with an origin, a size and a root");
  const auto size = from_decimal<std::uint64_t>(lines[1]);
  if (!size) reject("its second line is not a number of events");
  const auto root = Digest::from(from_base64(lines[2]).value_or(""));
  if (!root) reject("its third line is not a hash in base64");
  return {.origin = lines[0], .end = {*size}, .root = *root};
}

}  // namespace

std::string Checkpoint::signed_with(const SecretKey& key) const {
  const auto text = fmt::format("{}\n{}\n{}\n", origin, end.index, to_base64(root.view()));
  const auto id = VerifierKey{.name = origin, .key = key.public_key()}.id();
  return fmt::format("{}\n{}{} {}\n", text, signature_mark, origin,
                     to_base64(id + std::string{key.sign(text).view()}));
}

VerifierKey VerifierKey::parse(std::string_view text) {
  const auto whole = tidied(text);
  const auto parts = split(whole, "+");
  if (parts.size() >= 3) {
    // Base64 may hold plus signs too.
    const auto encoded = whole.substr(parts[0].size() + parts[1].size() + 2);
    const auto bytes = from_base64(encoded).value_or("").erase(0, ed25519.size());
    const VerifierKey key{.name = parts[0], .key = PublicKey::from(bytes).value_or(PublicKey{})};
    if (key.text() == whole) return key;
  }
  throw std::invalid_argument{
      "this is not a ledger's public key, which has the form NAME+ID+KEY; `meshledger key` prints "
      "it"};
}

std::optional<VerifierKey> VerifierKey::try_to_parse(std::string_view text) try {
  return parse(text);
} catch (const std::invalid_argument&) {
  return std::nullopt;
}

std::string VerifierKey::text() const {
  return fmt::format("{}+{}+{}", name, to_hex(id()),
                     to_base64(std::string{ed25519}.append(key.view())));
}

std::string VerifierKey::id() const {
  return std::string{sha256({name, "\n", ed25519, key.view()}).view().substr(0, id_bytes)};
}

std::optional<Checkpoint> VerifierKey::open(std::string_view note) const {
  const auto whole = tidied(note);
  const auto gap = whole.rfind("\n\n");
  const auto text = gap == std::string::npos ? whole + '\n' : whole.substr(0, gap + 1);
  auto checkpoint = checkpoint_in(text);
  if (gap == std::string::npos) reject("it has no signature, and may be cut off");

  for (const auto& line : split(whole.substr(gap + 2), "\n")) {
    const auto words = split(line, " ");
    const auto bytes = line.starts_with(signature_mark) && words.size() == 3 ? from_base64(words[2])
                                                                             : std::nullopt;
    if (!bytes) reject("a line of its signatures is malformed, or cut off");
    if (words[1] != name || !bytes->starts_with(id())) continue;
    const auto signature = Signature::from(bytes->substr(id_bytes));
    if (!signature) reject("its signature is cut off");
    if (is_signed_by(key, text, *signature) && checkpoint.origin == name) return checkpoint;
  }
  return std::nullopt;
}

std::optional<Checkpoint> VerifierKey::try_to_open(std::string_view note) const try {
  return open(note);
} catch (const std::invalid_argument&) {
  return std::nullopt;
}

}  // namespace meshledger::approvals
