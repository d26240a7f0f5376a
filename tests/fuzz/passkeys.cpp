// What browsers and authenticators say.

#include "inspect/corpus/authenticator.hpp"
#include "platform/formats/json/json.hpp"
#include "tests/fuzz/readers.hpp"

namespace meshledger::testing::fuzz {

/// Each input is read as a key and as a signature, and then as each part of a sound one in turn.
Reader passkeys() {
  constexpr auto origin = inspect::corpus::Authenticator::origin;
  const inspect::corpus::Authenticator device{SecretKey{SecretKey::Seed{}}};
  const auto signer = device.signer();
  const auto sound = device.assertion("statement", {});
  const auto stored = device.sign("statement", {});
  const auto made = device.assertion(
      "statement", *parse_json(R"({"flags": 69, "client_data": {"type": "webauthn.create"}})"));
  const passkey::Registration registration{
      .authenticator_data = made.authenticator_data + std::string(17, '\0') + "\1i",
      .client_data = made.client_data,
      .public_key = device.credential().public_key};

  const auto read = [=](std::string_view input) {
    if (const auto key = Signer::parse(passkey::kind, input))
      expect(Signer::parse(passkey::kind, key->text()) == key, "a key is read as it is written");
    if (const auto key = Signer::from(input)) key->has_signed("statement", stored);
    if (const auto signature = AnySignature::from(input); signature && signature != stored)
      expect(!signer.has_signed("statement", *signature), "no other signature is taken");

    using passkey::Assertion;
    for (const auto part :
         {&Assertion::authenticator_data, &Assertion::client_data, &Assertion::signature}) {
      auto changed = sound;
      changed.*part = input;
      const auto signature = changed.stored();
      expect((signature && signer.has_signed("statement", *signature)) == (input == sound.*part),
             "an assertion is taken only as it was made");
    }
    using passkey::Registration;
    for (const auto part : {&Registration::authenticator_data, &Registration::client_data,
                            &Registration::public_key}) {
      auto changed = registration;
      changed.*part = input;
      const auto credential = changed.credential(origin, "statement");
      if (const auto key = credential ? credential->signer() : std::nullopt)
        expect(Signer::from(key->view()) == key, "a new passkey can be stored");
    }
  };
  return {
      .seeds = {signer.text(), std::string{signer.view()}, std::string{stored.view()},
                sound.authenticator_data, sound.client_data, sound.signature,
                registration.authenticator_data, registration.client_data, registration.public_key},
      .read = read};
}

}  // namespace meshledger::testing::fuzz
