#include "mcp/status/stall.hpp"

#include <algorithm>

#include "mesh/runs/task.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/stuck_mark.hpp"
#include "workers/dispatch/wait_mark.hpp"

namespace meshledger::mcp {

std::optional<Stall> stall_of(const eventlog::Log& log, const mesh::History& history,
                              const mesh::Fact<AttemptStarted>& start) {
  if (workers::other_host_of(log, start.attempt)) return std::nullopt;
  const workers::AttemptFolder folder{log.folder(), start.attempt};
  if (const auto stuck = workers::stuck_mark_of(folder))
    return Stall{.since = stuck->since,
                 .description = "It keeps repeating a call that fails: " + stuck->call};
  const auto output_at = folder.last_output_at();
  auto since = std::max(output_at, workers::end_of_last_wait(folder)).value_or(start.time);
  if (const auto task = mesh::Task::of_worker(history, start.agent)) {
    // It has nothing to say while it waits for the tasks that it nested.
    if (mesh::is_parked(task->phase())) return std::nullopt;
    since = std::max(since, task->state.time);
  }
  if (log.now() - since < limits::alert_silence) return std::nullopt;
  return Stall{.is_silence = true,
               .since = since,
               .description = output_at ? "Its output has stopped." : "It has given no output."};
}

}  // namespace meshledger::mcp
