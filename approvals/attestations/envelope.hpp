#pragma once

#include <string>

#include "platform/crypto/signing.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger::approvals {

/// Signs an in-toto statement. The result is a DSSE envelope on one line, with its newline, so that
/// several of them make an in-toto bundle.
std::string envelope_of(const JsonObject& statement, const SecretKey& key);

}  // namespace meshledger::approvals
