#include "projections/project/project.hpp"

#include "projections/project/projector.hpp"

namespace meshledger::projections {

void Pass::take(const Event& event) {
  std::visit(Projector{database_, log_, event}, event.body);
  count_in(gains_, log_, event);
  if (event.actor.kind == ActorKind::joined && event.ends_command) {
    database_.run("UPDATE joined_agents SET last_active_at = ? WHERE agent_id = ?", event.time,
                  event.actor.id);
  }
}

void Pass::commit() {
  for (const auto& [name, count] : gains_) {
    database_.run(
        "INSERT INTO totals (name, count) VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET count = count + ?2",
        name, count);
  }
  transaction_.commit();
}

// These two kinds have no rows, so no table holds the fingerprint of a request.
void Projector::operator()(const LedgerCreated& /*event*/) const {}
void Projector::operator()(const RequestKeyed& /*event*/) const {}
void TextEraser::operator()(const RequestKeyed& /*event*/) const {}

}  // namespace meshledger::projections
