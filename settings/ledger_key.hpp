#pragma once

#include <optional>

#include "platform/crypto/signing.hpp"
#include "platform/os/file.hpp"
#include "schema/ids.hpp"

/// The key with which this machine signs a ledger's checkpoints and test runs.
namespace meshledger::settings {

/// Nothing if the folder `keys` has none for that ledger. Creates nothing.
std::optional<SecretKey> find_ledger_key(const Path& keys, const LedgerId& ledger);

}  // namespace meshledger::settings
