#pragma once

#include <vector>

#include "cli/command_line.hpp"
#include "cli/workspace.hpp"

/// The options that `do` and `spawn` share.
namespace meshledger::cli {

std::vector<Parameter> worker_parameters();

/// A name that is easy to type, from the first words of a prompt.
std::string role_for(std::string_view prompt);

/// Those options apart from the budget, as the arguments of one of spawn_fleet's agents.
JsonObject worker_options_in(const CliArguments& args);

/// Throws unless the chosen runtime is enabled and installed, so that no worker is started in vain.
void require_runtime(const Workspace& workspace, const CliArguments& args);

}  // namespace meshledger::cli
