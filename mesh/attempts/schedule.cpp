#include "mesh/attempts/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "mesh/attempts/holds.hpp"

namespace meshledger::mesh {
namespace {

/// Who holds the places that allowances count.
class SlotCounts {
 public:
  void take(const AttemptQueued& attempt) {
    ++overall_;
    ++by_runtime_[attempt.runtime];
    // Turns can wake each other without end, and so could lend without end.
    if (!attempt.turn) ++lendable_[attempt.agent];
    if (attempt.requester) --lendable_[*attempt.requester];
  }

  /// A parked task's worker has no place, or the tasks that hold its run's permits might find none.
  void park(const AttemptQueued& attempt) { ++lendable_[attempt.agent]; }

  bool have_room_for(const AttemptQueued& attempt) {
    if (attempt.requester && lendable_[*attempt.requester] > 0) return true;
    return overall_ < attempt.allowance.overall &&
           by_runtime_[attempt.runtime] < attempt.allowance.per_runtime;
  }

 private:
  std::uint32_t overall_ = 0;
  std::map<std::string, std::uint32_t> by_runtime_;
  /// 1 for an agent at its task, less the running attempts that it asked for.
  std::map<AgentId, int> lendable_;
};

std::vector<AttemptQueued> running_attempts(const Present& present) {
  std::vector<AttemptQueued> running;
  for (const auto& start : present.all(keys::running_attempts())) {
    running.push_back(present.known(keys::attempt(start.attempt)));
  }
  return running;
}

}  // namespace

std::vector<AttemptQueued> live_attempts(const Present& present) {
  auto live = running_attempts(present);
  std::ranges::move(present.all(keys::queued_attempts()), std::back_inserter(live));
  return live;
}

std::vector<AttemptQueued> live_attempts_of(const Present& present,
                                            const std::vector<AgentId>& agents) {
  auto live = live_attempts(present);
  const std::set wanted(agents.begin(), agents.end());
  std::erase_if(live, [&](const AttemptQueued& attempt) {
    const bool is_their_turn =
        attempt.turn && attempt.requester && wanted.contains(*attempt.requester);
    return !wanted.contains(attempt.agent) && !is_their_turn;
  });
  return live;
}

QueuePlan plan_queue(const Present& present, Time now, const std::optional<std::string>& host) {
  const auto is_elsewhere = [&host](const AttemptQueued& attempt) {
    return host && attempt.host != *host;
  };
  auto queue = present.all(keys::queued_attempts());
  std::erase_if(queue, is_elsewhere);
  if (queue.empty()) return {};
  std::ranges::sort(queue, {}, [](const auto& attempt) {
    return std::tuple{attempt.number == 1 && !attempt.turn, attempt.position};
  });

  SlotCounts slots;
  for (const auto& attempt : running_attempts(present)) {
    if (is_elsewhere(attempt)) continue;
    const auto task_move =
        attempt.turn ? std::nullopt : present.last(keys::task_move(attempt.agent));
    if (task_move && is_parked(phase_of(present, task_move->task))) {
      slots.park(attempt);
    } else {
      slots.take(attempt);
    }
  }
  QueuePlan queue_plan;
  const bool has_met_limits = present.has(keys::usage_limits());
  for (const AttemptQueued& attempt : queue) {
    if (present.has(keys::stop_request(attempt.attempt))) {
      queue_plan.to_drop.push_back(attempt);
    } else if (has_met_limits && hold_on(present, attempt, now)) {
      if (present.has(keys::task_move(attempt.agent))) {
        queue_plan.to_defer.push_back(attempt);
      } else {
        queue_plan.has_held = true;
      }
    } else if (slots.have_room_for(attempt)) {
      slots.take(attempt);
      queue_plan.to_start.push_back(attempt);
    }
  }
  return queue_plan;
}

bool awaits_provider(const Present& present, Time now, const std::optional<std::string>& host) {
  if (!present.has(keys::usage_limits())) return false;
  if (!present.all(keys::tasks_waiting_for_providers()).empty()) return true;
  // What is due counts too, since its hold may have ended after the last dispatcher looked.
  const auto queue_plan = plan_queue(present, now, host);
  return queue_plan.has_held || !queue_plan.is_empty();
}

}  // namespace meshledger::mesh
