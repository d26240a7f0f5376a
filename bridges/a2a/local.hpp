#pragma once

#include "bridges/listener/route.hpp"

namespace meshledger::a2a {

/// MeshFleet's own card and its two routes for tasks, which are no version of the protocol.
bridges::Routes local_routes(mcp::ToolExecutor& executor);

}  // namespace meshledger::a2a
