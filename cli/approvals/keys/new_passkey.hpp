#pragma once

#include "cli/command_line.hpp"
#include "platform/crypto/signer.hpp"
#include "schema/ids.hpp"

namespace meshledger::cli {

/// Prints a one-time link, and waits for the person to make a passkey there. The link leads to the
/// `meshledger serve` that is running, or else to a listener at its usual address that lasts as
/// long as the wait. Throws CommandRefused if no passkey is made.
Signer await_new_passkey(const CliArguments& args, const AgentId& name);

}  // namespace meshledger::cli
