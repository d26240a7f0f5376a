#include "projections/queries/landings.hpp"

#include "mesh/fleets/fleet.hpp"

namespace meshledger::projections {

std::string abbreviated(std::string_view commit) {
  constexpr std::size_t shown_digits = 12;
  return std::string{commit.substr(0, shown_digits)};
}

std::string title_of(const LandingQueued& terms) {
  auto source = terms.branch.value_or("commit " + abbreviated(terms.commit.value_or("")));
  if (terms.agent) source = "agent " + short_form(terms.agent->str());
  if (terms.run) source = "run " + short_form(terms.run->str());
  return fmt::format("{} onto {}", source, terms.target);
}

FleetId home_of(const mesh::History& history, const LandingQueued& terms) {
  const auto fleet = terms.agent ? mesh::fleet_of(history, *terms.agent) : terms.run;
  return fleet.value_or(FleetId{terms.landing.str()});
}

std::vector<mesh::Landing> landings_with(const mesh::History& history, const AgentId& worker,
                                         Reading reading) {
  std::vector<mesh::Landing> landings;
  for (const auto& id : mesh::landing_ids_of(history, worker)) {
    if (auto landing = mesh::Landing::load(history, id, reading))
      landings.push_back(*std::move(landing));
  }
  std::ranges::sort(landings, {}, [](const mesh::Landing& each) { return each.terms.position; });
  return landings;
}

std::vector<LandingId> landings_in(sqlite::Database& database, const FleetId& fleet,
                                   std::int64_t most) {
  return database.all<LandingId>(
      "SELECT id FROM landings WHERE fleet_id = ?1 OR id = ?1 ORDER BY position DESC LIMIT ?2",
      fleet, most);
}

}  // namespace meshledger::projections
