#pragma once

#include "mcp/tools/routing/vocabulary.hpp"

namespace meshledger::mcp::advice {

Shape backlog_input();
/// Queues the tasks by priority, and ranks the candidates for each one that is approved.
JsonObject plan_backlog(const Json& input);

}  // namespace meshledger::mcp::advice
