#include <set>

#include "bridges/web/views/views.hpp"
#include "mcp/status/alerts.hpp"
#include "platform/formats/json/json.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {
namespace {

JsonObject vote_json(sqlite::Database& database, const mcp::OpenVote& vote) {
  constexpr std::size_t most_named = 8;
  const auto& terms = vote.terms;
  auto silent = vote.tally.pending.voters;
  silent.resize(std::min(silent.size(), most_named));
  return object_of({{"id", terms.council},
                    {"fleet_id", terms.fleet},
                    {"subject", preview_of(terms.subject.content())},
                    {"opened_at", terms.time},
                    {"deadline", terms.deadline},
                    {"quorum", terms.quorum},
                    {"approving", vote.tally.approving.weight},
                    {"silent", parties(database, silent)},
                    {"silent_count", vote.tally.pending.voters.size()},
                    {"people", vote.people}});
}

}  // namespace

View overview(const Sources& sources, std::optional<Position> before) {
  return sources.store.ask([&](sqlite::Database& database) {
    const auto page = projections::fleet_page(database, before, limits::listed_in_view);
    const auto alerts = before ? mcp::Alerts{} : mcp::alerts_of(database, sources.log, {});
    std::set shown(page.fleets.begin(), page.fleets.end());
    JsonArray concerns;
    for (const auto& concern : alerts.concerns) {
      concerns.emplace_back(mcp::json_of(concern));
      shown.insert(concern.fleet);
    }
    JsonArray votes;
    for (const auto& vote : alerts.votes) {
      votes.emplace_back(vote_json(database, vote));
      shown.insert(vote.terms.fleet);
    }
    JsonArray fleets;
    for (const auto& id : shown) {
      if (auto fleet = fleet_called(database, id); !fleet.is_null())
        fleets.push_back(std::move(fleet));
    }
    return object_of({{"concerns", std::move(concerns)},
                      {"votes", std::move(votes)},
                      {"fleets", std::move(fleets)},
                      {"older", page.older ? std::optional{page.older->index} : std::nullopt}});
  });
}

}  // namespace meshledger::web
