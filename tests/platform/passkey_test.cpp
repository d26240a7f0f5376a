#include "platform/crypto/passkey.hpp"

#include <openssl/evp.h>
#include <openssl/x509.h>

#include "inspect/corpus/authenticator.hpp"
#include "platform/formats/json/json.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using inspect::corpus::Authenticator;

template <class... Parameters>
std::string generated_public_key(const char* algorithm, Parameters... parameters) {
  const Handle<EVP_PKEY, EVP_PKEY_free> key{
      EVP_PKEY_Q_keygen(nullptr, nullptr, algorithm, parameters...)};
  std::vector<std::uint8_t> der(static_cast<std::size_t>(i2d_PUBKEY(key.get(), nullptr)));
  auto* next = der.data();
  i2d_PUBKEY(key.get(), &next);
  return std::string{as_chars(der)};
}

TEST_CASE("a passkey signs one statement, and shows that a person was there") {
  const Authenticator device{SecretKey::generate()};
  const auto signature = device.sign("yes", {});
  CHECK(device.signer().has_signed("yes", signature));
  CHECK(device.signer().shows_presence(signature));
  CHECK_FALSE(device.signer().has_signed("no", signature));
  CHECK_FALSE(Authenticator{SecretKey::generate()}.signer().has_signed("yes", signature));
}

TEST_CASE("a passkey and a raw key take none of each other's signatures") {
  const auto key = SecretKey::generate();
  const Authenticator device{key};
  CHECK_FALSE(device.signer().has_signed("yes", key.sign("yes")));
  CHECK_FALSE(Signer{key.public_key()}.has_signed("yes", device.sign("yes", {})));
}

TEST_CASE("a passkey's assertion is refused unless its own page asked, and its user was verified") {
  const std::string_view lies = GENERATE(
      R"({"flags": 0})", R"({"flags": 1})", R"({"flags": 4})", R"({"flags": 21})",
      R"({"relying_party": "example"})", R"({"client_data": {"type": "webauthn.create"}})",
      R"({"client_data": {"origin": "https://ledger.example:8443"}})",
      R"({"client_data": {"origin": "https://docs.ledger.example"}})",
      R"({"client_data": {"origin": "http://ledger.example"}})",
      R"({"client_data": {"origin": null}})", R"({"client_data": {"challenge": ""}})",
      R"({"client_data": {"crossOrigin": true}})", R"({"client_data": {"crossOrigin": "false"}})",
      R"({"client_data": {"topOrigin": "https://other.example"}})");
  CAPTURE(lies);
  const Authenticator device{SecretKey::generate()};
  CHECK_FALSE(device.signer().has_signed("yes", device.sign("yes", *parse_json(lies))));
}

TEST_CASE("a passkey may be synced, and its browser may add members to the client data") {
  const std::string_view extras =
      GENERATE(R"({"flags": 13})", R"({"flags": 29})", R"({"client_data": {"later": [1]}})");
  const Authenticator device{SecretKey::generate()};
  CHECK(device.signer().has_signed("yes", device.sign("yes", *parse_json(extras))));
}

TEST_CASE("a passkey's client data may not give a member twice") {
  const auto key = SecretKey::generate();
  const Authenticator device{key};
  auto assertion = device.assertion("yes", {});
  assertion.client_data.insert(1, R"("origin": "https://other.example",)");
  assertion.signature = key.sign(assertion.signed_bytes()).view();
  CHECK_FALSE(device.signer().has_signed("yes", assertion.stored().value()));
}

TEST_CASE("a passkey's assertion is refused if any bit of it is changed, or any end cut off") {
  const Authenticator device{SecretKey::generate()};
  const auto signer = device.signer();
  const auto sound = device.assertion("yes", {});
  const auto is_taken = [&signer](const passkey::Assertion& assertion) {
    const auto stored = assertion.stored();
    return stored && signer.has_signed("yes", *stored);
  };
  const auto part = GENERATE(&passkey::Assertion::authenticator_data,
                             &passkey::Assertion::client_data, &passkey::Assertion::signature);
  for (std::size_t index = 0; index < (sound.*part).size(); ++index) {
    auto changed = sound;
    (changed.*part)[index] ^= 0x02;
    CHECK_FALSE(is_taken(changed));
    (changed.*part).resize(index);
    CHECK_FALSE(is_taken(changed));
  }
}

TEST_CASE("a passkey belongs to a name over HTTPS or to localhost, and never to an IP address") {
  CHECK(passkey::relying_party_of("https://ledger.example") == "ledger.example");
  CHECK(passkey::relying_party_of("https://10.ledger.example:8443") == "10.ledger.example");
  CHECK(passkey::relying_party_of("http://localhost:13579") == "localhost");
  CHECK(passkey::relying_party_of("http://mesh.localhost") == "mesh.localhost");
  for (const auto* origin : {"http://127.0.0.1:13579", "https://192.0.2.1", "https://[::1]",
                             "http://ledger.example", "http://localhost.example", "https://",
                             "https://a.example/", "https://a.example:", "https://a.example:65536",
                             "https://A.example", "https://u@a.example", "a.example", ""}) {
    CAPTURE(origin);
    CHECK_FALSE(passkey::relying_party_of(origin));
  }
}

TEST_CASE("a passkey's text is read back, also after an editor has wrapped it") {
  const auto signer = Authenticator{SecretKey::generate()}.signer();
  auto text = signer.text();
  CHECK(text.starts_with("https://ledger.example Y29ycHVz MCowBQYDK2VwAyEA"));
  CHECK(Signer::from(signer.view()) == signer);
  CHECK(Signer::parse(signer.kind(), text) == signer);
  CHECK_FALSE(Signer::parse(signer.kind(), text + " more"));
  CHECK_FALSE(Signer::parse(signer.kind(), text.substr(0, text.size() - 4)));
  CHECK_FALSE(Signer::parse(signer.kind(), ""));
  text.replace(text.rfind(' '), 1, "\r\n\t ");
  CHECK(Signer::parse(signer.kind(), ' ' + text + '\n') == signer);
}

TEST_CASE("a passkey is of P-256, Ed25519 or strong RSA, with an id of a bounded length") {
  const auto is_taken = [](std::string key, std::size_t id_bytes = 16) {
    return passkey::Credential{.origin = "https://ledger.example",
                               .id = std::string(id_bytes, 'i'),
                               .public_key = std::move(key)}
        .signer()
        .has_value();
  };
  const auto usual = generated_public_key("EC", "P-256");
  CHECK(is_taken(usual, 1023));
  CHECK(is_taken(generated_public_key("RSA", std::size_t{2048})));
  CHECK_FALSE(is_taken(usual, 0));
  CHECK_FALSE(is_taken(usual, 1024));
  CHECK_FALSE(is_taken(usual + '\0'));
  CHECK_FALSE(is_taken(generated_public_key("RSA", std::size_t{1024})));
  CHECK_FALSE(is_taken(generated_public_key("EC", "secp256k1")));
  CHECK_FALSE(is_taken(generated_public_key("X25519")));
}

TEST_CASE("a new passkey is taken only with its whole id, a verified user and the challenge") {
  const Authenticator device{SecretKey::generate()};
  const auto made_with = [&device](int flags, std::string_view id) {
    const auto lies =
        object_of({{"flags", flags}, {"client_data", object_of({{"type", "webauthn.create"}})}});
    auto [data, client_data, signature] = device.assertion("invited", to_json(lies));
    data += std::string(17, '\0') + '\6' + std::string{id};
    return passkey::Registration{.authenticator_data = data,
                                 .client_data = client_data,
                                 .public_key = device.credential().public_key};
  };
  constexpr auto origin = Authenticator::origin;
  const auto sound = made_with(0x45, "corpus, and then its key");
  CHECK(sound.credential(origin, "invited").value().signer() == device.signer());
  CHECK_FALSE(sound.credential(origin, "uninvited"));
  CHECK_FALSE(sound.credential("https://ledger.example:8443", "invited"));
  CHECK_FALSE(made_with(0x45, "corp").credential(origin, "invited"));
  CHECK_FALSE(made_with(0x41, "corpus").credential(origin, "invited"));
  CHECK_FALSE(made_with(0x05, "corpus").credential(origin, "invited"));
}

}  // namespace
}  // namespace meshledger::testing
