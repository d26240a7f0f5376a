#pragma once

#include "mcp/tools/routing/schemas.hpp"

namespace meshledger::mcp::advice {

InputSchema backlog_input();
/// Queues the tasks by priority, and ranks the candidates for each one that is approved.
JsonObject plan_backlog(const Json& input);

}  // namespace meshledger::mcp::advice
