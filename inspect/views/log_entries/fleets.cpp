#include "inspect/views/log_entries/log_entry_builder.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const FleetCreated& event) const {
  return {"fleet_created", object_of({{"fleet_id", event.fleet}, {"name", event.name}})};
}

LogEntry LogEntryBuilder::operator()(const FleetStatusChanged& event) const {
  const auto last = history.before(whole.position).last(mesh::keys::fleet_status(event.fleet));
  return {"fleet_reconciled", object_of({{"fleet_id", event.fleet},
                                         {"from", last ? last->status : FleetStatus::running},
                                         {"to", event.status},
                                         {"via", whole.actor.id}})};
}

LogEntry LogEntryBuilder::operator()(const FleetTimeoutSet& event) const {
  return {"fleet_timeout_set",
          object_of({{"fleet_id", event.fleet}, {"timeout_ms", event.timeout.count()}})};
}

LogEntry LogEntryBuilder::operator()(const AgentSpawned& event) const {
  return {"agent_spawned",
          about(event.agent, {{"role", event.role}, {"agent_file", event.agent_file}})};
}

LogEntry LogEntryBuilder::operator()(const AgentJoined& event) const {
  return {"agent_joined", about(event.agent, {{"name", event.name}, {"role", event.role}})};
}

LogEntry LogEntryBuilder::operator()(const RoleChanged& event) const {
  return {"role_changed", about(event.agent, {{"role", event.role}})};
}

LogEntry LogEntryBuilder::operator()(const AgentLeft& event) const {
  return {"agent_left", about(event.agent)};
}

}  // namespace meshledger::inspect
