#include "mesh/fleets/leads.hpp"

#include <map>

#include <fmt/ranges.h>

#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/graph.hpp"

namespace meshledger::mesh {
namespace {

std::string end_of_run(const History& history, const Run& run) {
  const auto headcount = headcount_of(history, run.graph);
  const bool needs_achievement = run.terms.needs_achievement;
  return fmt::format(
      "Your run {} is {}. Its tasks: {} of {} {}, {} failed{}. orchestration_status has their "
      "results.",
      run.id(), name_of(run.status), headcount.completed, size_of(history, run.graph),
      needs_achievement ? "achieved" : "completed", headcount.failed,
      needs_achievement ? " or not achieved" : "");
}

std::string end_of_fleet(const History& history, const FleetId& fleet, FleetStatus status) {
  std::map<AgentStatus, std::size_t> counts;
  for (const auto& worker : history.all(keys::members(fleet)))
    ++counts[status_of(history, worker.agent)];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [ending, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(ending)));
  return fmt::format("Your fleet {} is {}. Its workers: {}. collect_results has their results.",
                     fleet, name_of(status), fmt::join(parts, ", "));
}

}  // namespace

std::optional<Send> notice_of_end(const History& history, const FleetId& fleet) {
  const auto status = status_of(history, fleet).value_or(FleetStatus::running);
  if (status == FleetStatus::running) return std::nullopt;
  const auto creation = history.event_at(history.known(keys::fleet(fleet)).position);
  if (!creation || creation->actor.kind != ActorKind::joined) return std::nullopt;
  const auto& lead = creation->actor.id;
  if (has_left(history, lead)) return std::nullopt;

  const auto run = Run::load(history, fleet);
  return Send{.message = MessageId::fresh(),
              .fleet = history.known(keys::joining(lead)).fleet,
              .sender = Actor::system().id,
              .recipient = lead,
              .type = MessageType::result,
              .payload = Text::salted(run ? end_of_run(history, *run)
                                          : end_of_fleet(history, fleet, status)),
              .correlation = CorrelationId{fleet.str()}};
}

}  // namespace meshledger::mesh
