#include "projections/project.hpp"

#include "projections/project/projector.hpp"

namespace meshledger::projections {

void project(sqlite::Database& database, const eventlog::Snapshot& log, const Event& event) {
  std::visit(Projector{database, log, event}, event.body);
}

}  // namespace meshledger::projections
