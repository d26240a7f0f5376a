#include "mcp/tools/fleets/peers.hpp"

#include <map>

#include "mesh/fleets/fleet.hpp"

namespace meshledger::mcp {

std::vector<projections::PeerRow> peers_in(const Services& services, const mesh::History& history,
                                           const FleetId& fleet) {
  std::map<AgentId, std::optional<Time>> last_active;
  for (const auto& row : services.store.ask(projections::peers_in, fleet))
    last_active[row.id] = row.last_active_at;

  std::vector<projections::PeerRow> peers;
  for (const auto& joined : history.all(mesh::keys::joins(fleet))) {
    if (!mesh::is_present(history, joined.agent)) continue;
    const auto change = history.last(mesh::keys::roles(joined.agent));
    peers.push_back({.id = joined.agent,
                     .name = joined.name,
                     .role = change ? change->role : joined.role.value_or(joined.name),
                     .status = AgentStatus::running,
                     .last_active_at = last_active[joined.agent],
                     .position = joined.position.index});
  }
  for (const auto& worker : history.all(mesh::keys::members(fleet))) {
    peers.push_back({.id = worker.agent,
                     .name = std::nullopt,
                     .role = worker.role,
                     .status = mesh::status_of(history, worker.agent),
                     .last_active_at = std::nullopt,
                     .position = worker.position.index});
  }
  return peers;
}

}  // namespace meshledger::mcp
