#pragma once

#include <vector>

#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {

/// The fleet's members as the log has them. Only when each was last active comes from the tables.
std::vector<projections::PeerRow> peers_in(const Services& services, const mesh::History& history,
                                           const FleetId& fleet);

}  // namespace meshledger::mcp
