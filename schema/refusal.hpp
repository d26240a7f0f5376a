#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

namespace meshledger {

/// A request that the rules turn down. Nothing was written.
struct Refusal {
  /// For programs, so a released code never changes.
  struct Code {
    std::string_view name;
    bool operator==(const Code&) const = default;
  };

  static constexpr Code invalid_argument{"invalid_argument"};
  static constexpr Code bad_token{"bad_token"};
  static constexpr Code not_allowed{"not_allowed"};
  static constexpr Code key_reused{"idempotency_key_reused"};
  static constexpr Code id_taken{"id_taken"};
  static constexpr Code unknown_fleet{"unknown_fleet"};
  static constexpr Code fleet_ended{"fleet_ended"};
  static constexpr Code fleet_full{"fleet_full"};
  static constexpr Code unknown_agent{"unknown_agent"};
  static constexpr Code unknown_runtime{"unknown_runtime"};
  static constexpr Code too_deep{"too_deep"};
  static constexpr Code unknown_recipient{"unknown_recipient"};
  static constexpr Code no_recipients{"no_recipients"};
  static constexpr Code unknown_message{"unknown_message"};
  static constexpr Code not_a_recipient{"not_a_recipient"};
  static constexpr Code reserved_action{"reserved_action"};
  static constexpr Code invalid_council{"invalid_council"};
  static constexpr Code unknown_council{"unknown_council"};
  static constexpr Code not_a_voter{"not_a_voter"};
  static constexpr Code voting_closed{"voting_closed"};
  static constexpr Code bad_signature{"bad_signature"};
  static constexpr Code nothing_to_redact{"nothing_to_redact"};
  static constexpr Code false_evidence{"false_evidence"};
  static constexpr Code unapproved{"unapproved"};
  static constexpr Code name_taken{"name_taken"};
  static constexpr Code not_joined{"not_joined"};
  static constexpr Code path_claimed{"path_claimed"};
  static constexpr Code too_many_claims{"too_many_claims"};
  static constexpr Code unknown_template{"unknown_template"};
  static constexpr Code unknown_work_receipt{"unknown_work_receipt"};
  static constexpr Code work_receipt_conflict{"work_receipt_conflict"};
  static constexpr Code no_listener{"no_listener"};
  static constexpr Code busy{"busy"};
  static constexpr Code unknown_run{"unknown_run"};
  static constexpr Code unknown_task{"unknown_task"};
  static constexpr Code run_ended{"run_ended"};
  static constexpr Code tasks_active{"tasks_active"};
  static constexpr Code task_gated{"task_gated"};
  static constexpr Code task_taken{"task_taken"};
  static constexpr Code task_ended{"task_ended"};
  static constexpr Code wrong_status{"wrong_status"};
  static constexpr Code nothing_to_claim{"nothing_to_claim"};
  static constexpr Code no_permit{"no_permit"};
  static constexpr Code not_the_holder{"not_the_holder"};
  static constexpr Code untestable{"untestable"};
  static constexpr Code tests_failed{"tests_failed"};
  static constexpr Code unknown_landing{"unknown_landing"};
  static constexpr Code history_rewritten{"history_rewritten"};
  // As GoalMesh names them.
  static constexpr Code dependency_missing{"dependency_missing"};
  static constexpr Code dependency_cycle{"dependency_cycle"};
  static constexpr Code budget_exhausted{"budget_exhausted"};
  static constexpr Code budget_unenforceable{"budget_unenforceable"};
  static constexpr Code deadline_exceeded{"deadline_exceeded"};
  static constexpr Code cancelled{"cancelled"};
  // Those of discussions, as MeshFleet names them.
  static constexpr Code invalid_envelope{"invalid_envelope"};
  static constexpr Code turn_timeout_exceeds_conversation_timeout{
      "turn_timeout_exceeds_conversation_timeout"};
  static constexpr Code broadcast_rejected{"broadcast_rejected"};
  static constexpr Code envelope_oversize{"envelope_oversize"};
  static constexpr Code not_found{"not_found"};
  static constexpr Code global_kill_active{"global_kill_active"};
  static constexpr Code quota_exceeded{"quota_exceeded"};
  static constexpr Code terminal_state{"terminal_state"};
  static constexpr Code wrong_participant{"wrong_participant"};
  static constexpr Code stale_head{"stale_head"};
  static constexpr Code second_reply{"second_reply"};
  static constexpr Code attempt_not_active{"attempt_not_active"};
  static constexpr Code past_deadline{"past_deadline"};
  /// Not a ruling: the disk, the ledger or the system failed, and nothing was written.
  static constexpr Code machine_failure{"machine_failure"};
  // Nor are those of a cluster. Only after the second may something have been written.
  static constexpr Code cluster_unreachable{"cluster_unreachable"};
  static constexpr Code outcome_unknown{"outcome_unknown"};
  static constexpr Code replica_diverged{"replica_diverged"};

  Code code;
  /// For people and models: what is wrong, and what to do next.
  std::string message;

  using Details = std::vector<std::pair<std::string_view, std::variant<std::string, std::int64_t>>>;
  /// For programs, beside the code.
  Details facts{};
  /// The same in the form of MeshFleet's discussions, which alone have them.
  std::optional<Details> details{};
  /// The item that it is about, such as `tasks[3]`, by which a file's reader finds the line.
  std::string item{};

  Refusal with(Details fields) && {
    details = std::move(fields);
    return std::move(*this);
  }
};

template <class... Values>
Refusal refuse(Refusal::Code code, fmt::format_string<Values...> message, Values&&... values) {
  return {.code = code, .message = fmt::format(message, std::forward<Values>(values)...)};
}

/// A value, or the refusal that stands in its place.
template <class T>
class [[nodiscard]] Outcome {
 public:
  // Implicit, so that a function returns either one plainly.
  Outcome(T value) : held_{std::in_place_index<0>, std::move(value)} {}
  Outcome(Refusal refusal) : held_{std::in_place_index<1>, std::move(refusal)} {}

  explicit operator bool() const { return held_.index() == 0; }
  T& operator*() { return std::get<0>(held_); }
  const T& operator*() const { return std::get<0>(held_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Refusal& refusal() const { return std::get<1>(held_); }

 private:
  std::variant<T, Refusal> held_;
};

}  // namespace meshledger
