#include "platform/crypto/signing.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("keys and signatures are those of RFC 8032") {
  const auto secret =
      SecretKey::from_token("mlt_4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb")
          .value();
  CHECK(secret.public_key().hex() ==
        "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c");
  CHECK(secret.sign("r").hex() ==
        "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
        "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00");
}

TEST_CASE("a signature holds for its own statement and key alone") {
  const auto secret = SecretKey::generate();
  const auto signature = secret.sign("yes");
  CHECK(is_signed_by(secret.public_key(), "yes", signature));
  CHECK_FALSE(is_signed_by(secret.public_key(), "no", signature));
  CHECK_FALSE(is_signed_by(SecretKey::generate().public_key(), "yes", signature));
}

TEST_CASE("only a whole token gives a key") {
  const auto token = SecretKey::generate().token();
  CHECK(SecretKey::from_token(token).value().token() == token);
  for (const auto& wrong :
       {token.substr(4), token.substr(0, 66), token + "00", token.substr(0, 67) + "g"}) {
    CHECK_FALSE(SecretKey::from_token(wrong));
  }
}

}  // namespace
}  // namespace meshledger::testing
