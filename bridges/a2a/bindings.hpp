#pragma once

#include <vector>

#include "bridges/a2a/agents_file.hpp"
#include "bridges/listener/route.hpp"

namespace meshledger::a2a {

/// Each agent's card, JSON-RPC and REST, under `/a2a/NAME`. `agents` must outlive the executor's
/// calls.
bridges::Routes agent_routes(mcp::ToolExecutor& executor, const std::vector<ServedAgent>& agents);

}  // namespace meshledger::a2a
