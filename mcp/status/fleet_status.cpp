#include "mcp/status/fleet_status.hpp"

#include <algorithm>

#include "mcp/status/stall.hpp"
#include "mesh/attempts/holds.hpp"
#include "mesh/fleets/fleet.hpp"
#include "projections/queries/logged_workers.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/stuck_mark.hpp"
#include "workers/dispatch/wait_mark.hpp"
#include "workers/worktrees/worktree.hpp"

namespace meshledger::mcp {
namespace {

std::vector<projections::AgentDetail> workers_with_holds(const eventlog::Log& log,
                                                         const FleetId& fleet, Reading prompts) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  auto workers = projections::logged_workers(history, fleet, prompts);
  if (!history.has(mesh::keys::usage_limits())) return workers;
  for (auto& worker : workers) {
    if (worker.tries.empty() || worker.tries.back().status != AgentStatus::pending) continue;
    worker.held_until =
        mesh::hold_on(history, history.known(mesh::keys::tries(worker.id)), log.now());
  }
  return workers;
}

}  // namespace

std::vector<projections::AgentDetail> observe_workers(const eventlog::Log& log,
                                                      const FleetId& fleet, Reading prompts) {
  const auto& ledger = log.folder();
  auto workers = workers_with_holds(log, fleet, prompts);
  for (auto& agent : workers) {
    if (agent.tries.empty()) continue;
    auto& attempt = agent.tries.back();
    agent.other_host = workers::other_host_of(log, attempt.id);
    const workers::AttemptFolder folder{ledger, attempt.id};
    if (attempt.status == AgentStatus::running) {
      attempt.last_output_at = folder.last_output_at();
      agent.is_in_wait = workers::end_of_last_wait(folder) > system_time();
      if (const auto stuck = workers::stuck_mark_of(folder)) agent.stuck_on = stuck->call;
    }
    if (std::filesystem::exists(folder.output())) agent.output_file = folder.output().string();
    if (const auto path = workers::Worktree::path_of(ledger, agent.id);
        std::filesystem::exists(path))
      agent.worktree_path = path.string();
  }
  return workers;
}

projections::AgentSummary observe_agent(const eventlog::Log& log, projections::AgentSummary agent) {
  if (agent.status != AgentStatus::running) return agent;
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto start = history.last(mesh::keys::starts(agent.id));
  if (!start || history.has(mesh::keys::ending(start->attempt))) return agent;
  agent.last_output_at = workers::AttemptFolder{log.folder(), start->attempt}.last_output_at();
  if (const auto stall = stall_of(log, history, *start)) {
    agent.stall = stall->is_silence ? "silent" : "stuck";
    agent.remark = stall->description;
  }
  return agent;
}

projections::FleetDetail observe_fleet(projections::Store& store, const eventlog::Log& log,
                                       const FleetId& fleet) {
  projections::FleetDetail detail{.fleet = store.ask(projections::fleet_row, fleet),
                                  .agents = store.ask(projections::joined_agents_of, fleet)};
  // Before the workers are read, so that a fleet which has ended has none that still runs.
  if (const auto status = mesh::status_of(mesh::History{log.read()}, fleet); status && detail.fleet)
    detail.fleet->status = *status;
  std::ranges::move(observe_workers(log, fleet, Reading::with_text),
                    std::back_inserter(detail.agents));
  std::ranges::sort(detail.agents, {}, &projections::AgentRow::position);
  return detail;
}

}  // namespace meshledger::mcp
