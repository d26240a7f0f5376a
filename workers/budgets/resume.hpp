#pragma once

#include <variant>
#include <vector>

#include "eventlog/log.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/core/identity.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::workers {

struct ResumeOrder {
  /// A run is a fleet.
  std::variant<FleetId, TaskId, AgentId> work;
  /// The new limits, which include what is spent already. A figure that is absent stays as it is.
  Budget limits;
};

struct Resumed {
  /// The budgets that the work draws on from now on.
  mesh::Standings standings;
  std::vector<AgentId> workers{};
  std::vector<TaskId> tasks{};
  /// Those that had been refused for lack of the work, and are queued again.
  std::size_t landings = 0;
  /// Budgets of parts of the work, which stay stopped because those are spent too.
  mesh::Standings still_spent{};
};

/// In one commit, sets the budget and queues again what a budget has stopped in that work, and in
/// all that its workers have started. A refusal changes nothing. The dispatcher must act next.
Outcome<Resumed> resume(eventlog::Log& log, const mesh::Caller& caller, const ResumeOrder& order,
                        const WorkerSettings& worker_settings);

}  // namespace meshledger::workers
