#pragma once

#include "bridges/listener/route.hpp"

namespace meshledger::bridges {

/// Zhin's `/api/agent/orchestration/runs`.
Routes run_routes(mcp::ToolExecutor& executor);

}  // namespace meshledger::bridges
