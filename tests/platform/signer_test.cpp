#include "platform/crypto/signer.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("a signer accepts only its own signature on the same statement") {
  // Test 2 of RFC 8032, section 7.1, whose message is the byte 0x72.
  const auto signer =
      Signer::of_hex("3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c").value();
  const auto signature = AnySignature::of_hex(
                             "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
                             "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00")
                             .value();
  CHECK(signer.has_signed("r", signature));
  CHECK_FALSE(signer.has_signed("s", signature));
  CHECK_FALSE(signer.has_signed("r", SecretKey::generate().sign("r")));
}

TEST_CASE("an Ed25519 signer is stored as its 32 bytes, and written as their hex") {
  const auto key = SecretKey::generate().public_key();
  const Signer signer{key};
  CHECK(signer.view() == key.view());
  CHECK(signer.text() == key.hex());
  CHECK(Signer::from(signer.view()) == signer);
  CHECK(Signer::parse(signer.kind(), signer.text()) == signer);
  CHECK_FALSE(Signer::parse(signer.kind(), signer.text() + "00"));
}

TEST_CASE("bytes of no known kind are neither a signer nor a signature") {
  const std::string bytes(GENERATE(0U, 31U, 33U, 63U, 65U), 'x');
  CHECK_FALSE(Signer::from(bytes));
  CHECK_FALSE(AnySignature::from(bytes));
}

}  // namespace
}  // namespace meshledger::testing
