#pragma once

#include <vector>

#include "cli/command_line.hpp"
#include "mesh/history.hpp"

/// The people at this account, and their keys.
namespace meshledger::cli {

Parameter person_parameter();
/// The one that `--as` names, or else all who are enrolled and have their keys here.
std::vector<AgentId> people_in(const Given& given, const mesh::History& history);

Parameter passphrase_parameter();
Path key_file_of(const Settings& settings, const AgentId& name);
/// These two take a passphrase from `--passphrase-file`, or else ask at a terminal.
SecretKey open_key(const Given& given, const AgentId& name);
SecretKey make_key(const Given& given, const AgentId& name);

}  // namespace meshledger::cli
