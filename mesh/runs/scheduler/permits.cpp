#include "mesh/runs/scheduler/permits.hpp"

namespace meshledger::mesh {
namespace {

std::optional<TaskId> head_of(const History& history, const RunId& run, TaskPhase queue) {
  Position served;
  if (const auto grant = history.last(keys::grants(run, queue)))
    served = history.before(grant->position).known(keys::moves(grant->task)).position;
  const auto arrivals = keys::arrivals(run, queue);
  for (auto arrival = history.first(arrivals, served.next()); arrival;
       arrival = history.first(arrivals, arrival->position.next())) {
    // It may have been claimed or cancelled since.
    if (history.known(keys::moves(arrival->task)).position == arrival->position)
      return arrival->task;
  }
  return std::nullopt;
}

}  // namespace

bool is_taken(const History& history, const RunId& run, std::uint32_t permit) {
  const auto grant = history.last(keys::grants(run, permit));
  return grant && history.known(keys::moves(grant->task)).permit == permit;
}

std::optional<std::uint32_t> free_permit(const History& history, const RunId& run) {
  const auto permits = history.known(keys::run(run)).permits;
  for (std::uint32_t permit = 0; permit < permits; ++permit) {
    if (!is_taken(history, run, permit)) return permit;
  }
  return std::nullopt;
}

std::optional<TaskId> next_in_line(const History& history, const RunId& run) {
  if (auto parent = head_of(history, run, TaskPhase::ready_to_resume)) return parent;
  return head_of(history, run, TaskPhase::ready);
}

}  // namespace meshledger::mesh
