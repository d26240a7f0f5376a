#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Projector::operator()(const FleetCreated& event) const {
  if (event.budget) set_budget(Account::of(event.fleet), *event.budget);
  database_.insert("fleets", {{"position", position_},
                              {"id", event.fleet},
                              {"status", "running"},
                              {"created_at", time_},
                              {"repository", event.repository},
                              {"name", event.name}});
}

void Projector::operator()(const FleetStatusChanged& event) const {
  database_.run(
      "UPDATE fleets SET status = ?1, completed_at = iif(?1 = 'running', NULL, ?2),"
      " stopped_reason = ?3 WHERE id = ?4",
      event.status, stated_time_, event.stopped_reason, event.fleet);
}

void Projector::operator()(const FleetTimeoutSet& event) const {
  database_.run("UPDATE fleets SET timeout_ms = ? WHERE id = ?", event.timeout.count(),
                event.fleet);
}

void Projector::operator()(const AgentSpawned& event) const {
  const auto reviewers =
      event.review ? std::optional{list_column(event.review->runtimes)} : std::nullopt;
  database_.insert("agents", {{"position", position_},
                              {"id", event.agent},
                              {"fleet_id", event.fleet},
                              {"role", event.role},
                              {"status", "pending"},
                              {"parent_id", event.parent},
                              {"agent_file", event.agent_file},
                              {"requested_model", event.model},
                              {"expects_artifact", event.expects_artifact},
                              {"access", event.access},
                              {"isolation", event.isolation},
                              {"base", event.base},
                              {"review_runtimes", reviewers},
                              {"review_council_id", event.review_council},
                              {"prompt", event.prompt}});
}

void Projector::operator()(const AgentJoined& event) const {
  database_.insert("agents", {{"position", position_},
                              {"id", event.agent},
                              {"fleet_id", event.fleet},
                              {"role", event.role.value_or(event.name)},
                              {"status", "running"},
                              {"expects_artifact", 0},
                              {"isolation", "none"},
                              {"started_at", time_}});
  database_.insert("joined_agents", {{"agent_id", event.agent},
                                     {"name", event.name},
                                     {"public_key", event.key.hex()},
                                     {"last_active_at", time_}});
}

void Projector::operator()(const RoleChanged& event) const {
  database_.run("UPDATE agents SET role = ? WHERE id = ?", event.role, event.agent);
}

void Projector::operator()(const AgentLeft& event) const {
  database_.run("UPDATE agents SET status = 'complete', completed_at = ? WHERE id = ?", time_,
                event.agent);
  end_claims_of(event.agent);
}

void TextEraser::operator()(const AgentSpawned& event) const {
  database.run("UPDATE agents SET prompt = ? WHERE position = ?", event.prompt, position);
}

}  // namespace meshledger::projections
