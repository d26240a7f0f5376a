#include "projections/queries/claims.hpp"

#include "bridges/web/views/views.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {

JsonObject claims_of(sqlite::Database& database, const std::optional<FleetId>& fleet, Time now) {
  auto rows = projections::held_claims(database, fleet, now, limits::skimmed_for_view + 1);
  const bool is_cut = std::ssize(rows) > limits::skimmed_for_view;
  if (is_cut) rows.pop_back();
  JsonArray items;
  for (const auto& claim : rows) {
    items.emplace_back(object_of({{"repository", claim.repository},
                                  {"pattern", claim.pattern},
                                  {"holder", party(database, claim.agent)},
                                  {"claimed_at", claim.claimed_at},
                                  {"expires_at", claim.expires_at},
                                  {"reason", preview_of(claim.reason.value_or(""))}}));
  }
  return object_of({{"items", std::move(items)}, {"is_cut", is_cut}});
}

View claims_view(const Sources& sources) {
  return object_of(
      {{"claims", sources.store.ask(claims_of, std::optional<FleetId>{}, sources.log.now())}});
}

}  // namespace meshledger::web
