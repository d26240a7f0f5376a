#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Projector::operator()(const FleetCreated& event) {
  database_.run("INSERT OR IGNORE INTO fleets VALUES (?, ?, 'running', ?, NULL, ?, NULL, NULL)",
                position_, event.fleet, time_, event.repository);
}

void Projector::operator()(const FleetStatusChanged& event) {
  database_.run(
      "UPDATE fleets SET status = ?1, completed_at = iif(?1 = 'running', NULL, ?2),"
      " stopped_reason = ?3 WHERE id = ?4",
      event.status, stated_time_, event.stopped_reason, event.fleet);
}

void Projector::operator()(const FleetTimeoutSet& event) {
  database_.run("UPDATE fleets SET timeout_ms = ? WHERE id = ?", event.timeout.count(),
                event.fleet);
}

void Projector::operator()(const AgentSpawned& event) {
  database_.run(
      "INSERT OR IGNORE INTO agents (position, id, fleet_id, role, status, parent_id, agent_file,"
      " requested_model, expects_artifact, access, isolation, prompt)"
      " VALUES (?, ?, ?, ?, 'pending', ?, ?, ?, ?, ?, ?, ?)",
      position_, event.agent, event.fleet, event.role, event.parent, event.agent_file, event.model,
      event.expects_artifact, event.access, event.isolation, event.prompt);
}

}  // namespace meshledger::projections
