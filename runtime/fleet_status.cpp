#include "runtime/fleet_status.hpp"

#include "runtime/attempt_folder.hpp"
#include "runtime/git/worktree.hpp"
#include "runtime/host.hpp"

namespace meshledger::runtime {

projections::FleetDetail observe_fleet(projections::Store& store, const eventlog::Log& log,
                                       const FleetId& fleet) {
  const auto& ledger = log.folder();
  auto detail = store.ask(projections::fleet_detail, fleet);
  for (auto& agent : detail.agents) {
    if (agent.tries.empty()) continue;
    auto& attempt = agent.tries.back();
    agent.other_host = other_host_of(log, attempt.id);
    const AttemptFolder folder{ledger, attempt.id};
    if (attempt.status == AgentStatus::running) attempt.last_output_at = folder.last_output_at();
    if (std::filesystem::exists(folder.output())) agent.output_file = folder.output().string();
    if (const auto path = Worktree::path_of(ledger, agent.id); std::filesystem::exists(path))
      agent.worktree_path = path.string();
  }
  return detail;
}

}  // namespace meshledger::runtime
