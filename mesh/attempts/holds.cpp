#include "mesh/attempts/holds.hpp"

namespace meshledger::mesh {

std::optional<Time> hold_on(const History& history, std::string_view host, std::string_view runtime,
                            Time now) {
  const auto ending = history.last(keys::usage_limits(host, runtime));
  if (!ending || !ending->usage_limit || now >= ending->usage_limit->until ||
      history.first(keys::abandoned_waits(host, runtime), ending->position))
    return std::nullopt;
  return ending->usage_limit->until;
}

std::optional<Time> hold_on(const History& history, const AttemptQueued& attempt, Time now) {
  return attempt.turn ? std::nullopt : hold_on(history, attempt.host, attempt.runtime, now);
}

std::optional<Time> hold_on(const History& history, const Task& task, Time now) {
  const auto& order = task.terms.worker;
  return order ? hold_on(history, task.host(), order->runtime, now) : std::nullopt;
}

std::optional<Time> end_of_wait(const History& history, const Task& task) {
  if (task.phase() != TaskPhase::waiting_provider) return std::nullopt;
  return hold_on(history, task, task.state.time);
}

}  // namespace meshledger::mesh
