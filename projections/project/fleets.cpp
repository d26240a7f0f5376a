#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Projector::operator()(const FleetCreated& event) {
  database_.run("INSERT OR IGNORE INTO fleets VALUES (?, ?, 'running', ?, NULL, ?, NULL, NULL, ?)",
                position_, event.fleet, time_, event.repository, event.name);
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

void Projector::operator()(const AgentJoined& event) {
  database_.run(
      "INSERT OR IGNORE INTO agents (position, id, fleet_id, role, status, expects_artifact,"
      " isolation, started_at) VALUES (?, ?, ?, ?, 'running', 0, 'none', ?)",
      position_, event.agent, event.fleet, event.role.value_or(event.name), time_);
  database_.run("INSERT OR IGNORE INTO joined_agents VALUES (?, ?, ?, ?)", event.agent, event.name,
                event.key.hex(), time_);
}

void Projector::operator()(const RoleChanged& event) {
  database_.run("UPDATE agents SET role = ? WHERE id = ?", event.role, event.agent);
}

void Projector::operator()(const AgentLeft& event) {
  database_.run("UPDATE agents SET status = 'complete', completed_at = ? WHERE id = ?", time_,
                event.agent);
  end_claims_of(event.agent);
}

}  // namespace meshledger::projections
