#pragma once

#include <optional>
#include <string>

#include "cli/hosts/hook/hook_input.hpp"
#include "eventlog/log.hpp"

namespace meshledger::cli::hooks {

/// The answer that denies an edit tool, in the host's JSON, if another agent holds one of its
/// files.
std::optional<std::string> denial_of_edit(const eventlog::Log& log, const AgentId& agent,
                                          const HookInput& input);

}  // namespace meshledger::cli::hooks
