#pragma once

#include <vector>

#include "mesh/core/present.hpp"

/// What is running and what is queued.
namespace meshledger::mesh {

/// Running or queued.
std::vector<AttemptQueued> live_attempts(const Present& present);

/// Those of these agents, and the turns that they have woken others for.
std::vector<AttemptQueued> live_attempts_of(const Present& present,
                                            const std::vector<AgentId>& agents);

/// What the queue is due to do now.
struct QueuePlan {
  std::vector<AttemptQueued> to_start;
  /// Asked to stop before they had started.
  std::vector<AttemptQueued> to_drop;
  /// Workers of runs whose runtime is held. They end unstarted, so that their tasks wait without
  /// a permit.
  std::vector<AttemptQueued> to_defer;
  /// Whether others stay in the queue because their runtime is held.
  bool has_held = false;

  bool is_empty() const { return to_start.empty() && to_drop.empty() && to_defer.empty(); }
};

/// Retries and turns, whose clocks are running, go first, and then the oldest. Each starts if
/// the worker limit allows. A worker that spawns children can always run one of them, even at the
/// limit. Otherwise parents could fill every slot and wait for ever.
/// With `host`, only the attempts of that machine count.
QueuePlan plan_queue(const Present& present, Time now,
                     const std::optional<std::string>& host = std::nullopt);

/// Whether there may be work that only the end of a hold will start. No event marks that moment.
bool awaits_provider(const Present& present, Time now, const std::optional<std::string>& host);

}  // namespace meshledger::mesh
