#include "projections/project.hpp"

#include "projections/census.hpp"
#include "projections/project/projector.hpp"

namespace meshledger::projections {

void project(sqlite::Database& database, const eventlog::Snapshot& log, const Event& event) {
  std::visit(Projector{database, log, event}, event.body);
  add_to_totals(database, log, event);
  if (event.actor.kind == ActorKind::joined && event.ends_command) {
    database.run("UPDATE joined_agents SET last_active_at = ? WHERE agent_id = ?", event.time,
                 event.actor.id);
  }
}

}  // namespace meshledger::projections
