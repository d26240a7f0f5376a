#pragma once

#include "bridges/route.hpp"

namespace meshledger::bridges {

/// Zhin's `/api/agent/orchestration/runs`.
Routes run_routes(mcp::Desk& desk);

}  // namespace meshledger::bridges
