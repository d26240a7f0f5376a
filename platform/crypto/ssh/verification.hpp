#pragma once

#include <string>
#include <string_view>

#include "platform/crypto/ssh/public_key.hpp"

namespace meshledger::ssh {

/// Whether `value` is the key's signature of `data`, in the format that `algorithm` names. RSA
/// counts only with SHA-2, as in RFC 8332.
bool is_valid(const KeyParts& key, std::string_view data, std::string_view algorithm,
              std::string_view value);

}  // namespace meshledger::ssh
