#include "platform/crypto/ssh/private_key.hpp"
#include "platform/crypto/ssh/signature.hpp"
#include "platform/crypto/ssh/wire.hpp"
#include "tests/fuzz/readers.hpp"
#include "tests/support/ssh_ballots.hpp"

namespace meshledger::testing::fuzz {
namespace {

/// The bytes of a private key's file, with only the flags where the secret would be.
std::string private_file_for(std::string_view key) {
  using namespace std::string_literals;
  const auto secret = "checkint"s.append(key) + '\x01';
  return "openssh-key-v1\0"s + ssh::wire_strings({"none", "none", ""}) + "\0\0\0\x01"s +
         ssh::wire_strings({key, secret});
}

}  // namespace

Reader ssh_keys() {
  const auto read = [](std::string_view input) {
    allowing([input] { expect(ssh::is_key(ssh::parse_key(input)), "a line is a key"); });
    if (ssh::is_key(input))
      expect(ssh::parse_key(ssh::format_key(input)) == input, "a key reads back");
    const auto facts = ssh::PrivateKeyFacts::of(ssh::armoured("OPENSSH PRIVATE KEY", input));
    expect(!facts || !facts->asks_for_touch || ssh::is_security_key(facts->public_key),
           "only a token is touched");
  };
  Reader reader{.seeds = {}, .read = read};
  for (const auto& ballot : ssh_ballots()) {
    reader.seeds.insert(reader.seeds.end(),
                        {ballot.key.text() + " on a laptop\n", std::string{ballot.key.view()},
                         private_file_for(ballot.key.view())});
  }
  return reader;
}

Reader ssh_signatures() {
  const auto read = [](std::string_view input) {
    const auto signature =
        ssh::is_signature(input) ? AnySignature::from(input) : ssh::signature_in(input);
    if (!signature) return;
    expect(ssh::signature_in(ssh::armour_of(*signature)) == signature, "a signature reads back");
    const auto key = ssh::claimed_signer_of(*signature);
    expect(key.has_value(), "a signature names a key");
    if (!key) return;
    // The fuzzer may find a key that anyone can sign for, such as a point of small order.
    static const auto ballots = ssh_ballots();
    const bool is_honest = std::ranges::count(ballots, *key, &SshBallot::key) > 0;
    expect(!key->has_signed("another statement", *signature) || !is_honest, "nothing is forged");
  };
  Reader reader{.seeds = {}, .read = read};
  for (const auto& ballot : ssh_ballots()) {
    reader.seeds.emplace_back(ballot.signature.view());
    reader.seeds.push_back(ssh::armour_of(ballot.signature));
  }
  return reader;
}

}  // namespace meshledger::testing::fuzz
