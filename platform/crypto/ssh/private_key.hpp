#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace meshledger::ssh {

/// What a private key's file tells without its passphrase. OpenSSH's PROTOCOL.key specifies it.
struct PrivateKeyFacts {
  /// It may be of a type that `is_key` refuses.
  std::string public_key;
  bool is_encrypted = false;
  /// Whether the file asks its token for a touch. That is not known of an encrypted one.
  bool asks_for_touch = false;

  /// Nothing unless the text is a private key in OpenSSH's own format.
  static std::optional<PrivateKeyFacts> of(std::string_view text);
};

}  // namespace meshledger::ssh
