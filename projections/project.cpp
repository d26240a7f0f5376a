#include "projections/project.hpp"

#include "projections/project/projector.hpp"

namespace meshledger::projections {

void project(sqlite::Database& database, const Event& event) {
  std::visit(Projector{database, event}, event.body);
}

}  // namespace meshledger::projections
