#pragma once

#include "schema/states.hpp"

/// The groups into which the phases of a task, and the statuses of a run, fall.
namespace meshledger::mesh {

/// It waits for one of its run's permits.
constexpr bool is_queued(TaskPhase phase) {
  return phase == TaskPhase::ready || phase == TaskPhase::ready_to_resume;
}

constexpr bool needs_permit(TaskPhase phase) {
  return phase == TaskPhase::starting || phase == TaskPhase::running;
}

/// Its worker waits for a nested graph's answer.
constexpr bool is_parked(TaskPhase phase) {
  return phase == TaskPhase::waiting_children || phase == TaskPhase::ready_to_resume;
}

constexpr bool has_worker(TaskPhase phase) { return needs_permit(phase) || is_parked(phase); }

constexpr bool is_claimable(TaskPhase phase) {
  return phase == TaskPhase::offered || phase == TaskPhase::ready;
}

/// An agent that the run did not start is at it.
constexpr bool is_held(TaskPhase phase) {
  return phase == TaskPhase::claimed || phase == TaskPhase::waiting_result;
}

constexpr bool is_in_attempt(TaskPhase phase) { return has_worker(phase) || is_held(phase); }

constexpr bool is_failure(TaskPhase phase) {
  return phase == TaskPhase::failed || phase == TaskPhase::timed_out;
}

constexpr bool has_ended(TaskPhase phase) {
  return phase == TaskPhase::completed || is_failure(phase) || phase == TaskPhase::skipped ||
         phase == TaskPhase::cancelled;
}

constexpr bool is_active(RunStatus status) {
  return status == RunStatus::open || status == RunStatus::running || status == RunStatus::waiting;
}

constexpr bool is_final(DelegationStage stage) { return stage > DelegationStage::accepted; }

}  // namespace meshledger::mesh
