#pragma once

#include <optional>
#include <string>

#include "cli/hosts/hook/hook_input.hpp"
#include "cli/workspace.hpp"

namespace meshledger::cli::hooks {

/// The agent's unacknowledged mail, in words for its model. The executor's `follow_up` records it
/// as seen, so call that once the words are out.
std::optional<std::string> mail_for(Workspace& workspace, const mcp::Credentials& agent,
                                    bool is_for_unseen);

/// The same in the host's JSON. Nothing at a moment when mail has no place.
std::optional<std::string> mail_answer(Workspace& workspace, const mcp::Credentials& agent,
                                       const HookInput& input, bool is_for_unseen);

}  // namespace meshledger::cli::hooks
