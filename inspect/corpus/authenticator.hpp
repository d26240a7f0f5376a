#pragma once

#include <string_view>

#include "platform/crypto/passkey.hpp"
#include "platform/formats/json/json_fwd.hpp"

namespace meshledger::inspect::corpus {

/// A passkey in software, together with the browser that asks it. Unlike real ones, the two can be
/// made to say anything.
class Authenticator {
 public:
  static constexpr std::string_view origin = "https://ledger.example";

  explicit Authenticator(const SecretKey& key) : key_{key} {}

  passkey::Credential credential() const;
  Signer signer() const;

  /// `lies` may replace the `flags` and the `relying_party`, any member of the `client_data`, and
  /// words of the `statement`.
  passkey::Assertion assertion(std::string_view statement, const Json& lies) const;
  AnySignature sign(std::string_view statement, const Json& lies) const;

 private:
  SecretKey key_;
};

}  // namespace meshledger::inspect::corpus
