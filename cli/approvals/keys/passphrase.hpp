#pragma once

#include <optional>
#include <string>

#include "cli/command_line.hpp"

/// Passphrases come from `--passphrase-file`, or else from a prompt at the terminal. With neither,
/// these functions throw CommandRefused.
namespace meshledger::cli {

Parameter passphrase_parameter();

/// Nothing without `--passphrase-file`. It never prompts.
std::optional<std::string> passphrase_from_file(const CliArguments& args);

/// The passphrase of an existing key.
std::string read_passphrase(const CliArguments& args, const AgentId& owner);
/// The passphrase to encrypt a key with. A terminal asks for it twice.
std::string read_new_passphrase(const CliArguments& args, const AgentId& owner);

}  // namespace meshledger::cli
