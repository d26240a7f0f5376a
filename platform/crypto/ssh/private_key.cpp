#include "platform/crypto/ssh/private_key.hpp"

#include "platform/crypto/ssh/public_key.hpp"
#include "platform/crypto/ssh/wire.hpp"

namespace meshledger::ssh {

std::optional<PrivateKeyFacts> PrivateKeyFacts::of(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr auto magic = "openssh-key-v1\0"sv;
  const auto bytes = unarmoured("OPENSSH PRIVATE KEY", text).value_or("");
  WireReader file{bytes};
  file.expect(file.bytes(magic.size()) == magic);
  PrivateKeyFacts facts;
  facts.is_encrypted = file.string() != "none";
  file.string();  // The name of the function that stretches the passphrase,
  file.string();  // and its options.
  file.expect(file.uint32() == 1);
  facts.public_key = file.string();
  WireReader secret{file.string()};
  if (!file.is_sound()) return std::nullopt;

  if (!facts.is_encrypted && is_security_key(facts.public_key)) {
    // The flags follow two check numbers and a copy of the public key.
    constexpr unsigned user_presence_required = 1;
    secret.bytes((2 * sizeof(std::uint32_t)) + facts.public_key.size());
    facts.asks_for_touch = (secret.byte() & user_presence_required) != 0;
  }
  return facts;
}

}  // namespace meshledger::ssh
