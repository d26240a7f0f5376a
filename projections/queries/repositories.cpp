#include "projections/queries/repositories.hpp"

namespace meshledger::projections {

bool has_work_outside(sqlite::Database& database, const mesh::Scope& scope) {
  const auto [one, other] = scope.pair();
  return database
      .first<bool>(R"sql(
        SELECT 1 FROM (SELECT repository FROM fleets UNION ALL SELECT repository FROM councils
                       UNION ALL SELECT repository FROM timeline WHERE repository NOT NULL)
        WHERE repository NOT NULL AND repository IS NOT ?1 AND repository IS NOT ?2)sql",
                   one, other)
      .has_value();
}

}  // namespace meshledger::projections
