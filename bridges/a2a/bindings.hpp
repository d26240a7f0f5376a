#pragma once

#include <vector>

#include "bridges/a2a/roster.hpp"
#include "bridges/listener/route.hpp"

namespace meshledger::a2a {

/// Each agent's card, JSON-RPC and REST, under `/a2a/NAME`. `agents` must outlive the desk's calls.
bridges::Routes agent_routes(mcp::Desk& desk, const std::vector<ServedAgent>& agents);

}  // namespace meshledger::a2a
