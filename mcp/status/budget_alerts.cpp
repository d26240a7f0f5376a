#include "mcp/status/budget_alerts.hpp"

#include <set>

#include "mesh/budgets/standing.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/people.hpp"

namespace meshledger::mcp {
namespace {

/// Nothing unless a budget caused the failure.
std::optional<mesh::Standings> standings_behind(const Alert& failure, const mesh::History& history,
                                                Time now) {
  if (const auto task =
          failure.task ? history.last(mesh::keys::task(*failure.task)) : std::nullopt) {
    const auto move = history.last(mesh::keys::moves(task->task));
    if (!move || move->failure != FailureKind::budget_exhausted) return std::nullopt;
    return mesh::standings_over(history, TaskAdded{*task}, now);
  }
  if (!failure.agent || !mesh::is_stopped_by_budget(history, *failure.agent)) return std::nullopt;
  return mesh::standings_over(history, *failure.agent, now);
}

}  // namespace

std::vector<Alert> low_budgets(const mesh::Present& present, const mesh::Scope& scope, Time now) {
  std::vector<Alert> alerts;
  if (!present.has(mesh::keys::budgets())) return alerts;
  mesh::Accounts met;
  for (const auto& start : present.all(mesh::keys::running_attempts())) {
    const auto fleet = mesh::fleet_of(present, start.agent).value_or(FleetId{});
    if (!scope.covers(mesh::repository_of(present, fleet))) continue;
    for (const auto& standing : mesh::standings_over(present, start.agent, now)) {
      if (standing.level() != mesh::Standing::Level::low || !met.insert(standing.account()).second)
        continue;
      const auto charge = present.last(mesh::keys::charges(standing.account()));
      alerts.push_back({.kind = Alert::Kind::budget_low,
                        .fleet = fleet,
                        .subject = mesh::name_or_role_of(present, start.agent),
                        .detail = mesh::describe(standing),
                        .time = charge ? charge->time : now,
                        .command = mesh::resume_command(standing)});
    }
  }
  return alerts;
}

void gather_budget_stops(std::vector<Alert>& failures, const mesh::History& history, Time now) {
  std::set<std::pair<FleetId, std::string>> met;
  std::vector<Alert> kept;
  for (auto& failure : failures) {
    if (const auto standings = standings_behind(failure, history, now)) {
      const auto spent = mesh::first_exhausted(*standings);
      failure.kind = Alert::Kind::budget_exhausted;
      failure.detail = spent ? mesh::describe(*spent) : "Its budget has room again.";
      failure.command = spent ? mesh::resume_command(*spent) : std::nullopt;
      if (!met.emplace(failure.fleet, failure.detail).second) continue;
    }
    kept.push_back(std::move(failure));
  }
  failures = std::move(kept);
}

}  // namespace meshledger::mcp
