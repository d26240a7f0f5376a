#include "mesh/budgets/standing.hpp"
#include "projections/project/projector.hpp"
#include "schema/usage.hpp"

namespace meshledger::projections {

// An agent's row follows the latest attempt at its task, which its `attempt_id` names.

void Projector::operator()(const AttemptQueued& event) const {
  database_.insert("attempts", {{"position", position_},
                                {"id", event.attempt},
                                {"agent_id", event.agent},
                                {"number", event.number},
                                {"status", "pending"},
                                {"runtime", event.runtime},
                                {"host", event.host},
                                {"directory", event.directory},
                                {"queued_at", time_}});
  if (const auto& turn = event.turn) {
    database_.insert("wakes", {{"position", position_},
                               {"attempt_id", event.attempt},
                               {"discussion_id", turn->discussion},
                               {"turn", turn->number},
                               {"agent_id", event.agent},
                               {"head_message_id", turn->head},
                               {"deadline", turn->deadline},
                               {"state", "reserved"}});
    advance_wake(event.attempt, WakeState::reserved);
    return;
  }
  database_.run(
      "UPDATE agents SET attempt_id = ?, runtime = ?, status = ?, pid = NULL, completed_at = NULL,"
      " result_contract = NULL, stopped_reason = NULL, error = NULL, output = NULL WHERE id = ?",
      event.attempt, event.runtime, event.number == 1 ? AgentStatus::pending : AgentStatus::running,
      event.agent);
}

void Projector::operator()(const AttemptStarted& event) const {
  database_.run(
      "UPDATE attempts SET status = 'running', started_at = ?, public_key = ? WHERE id = ?", time_,
      event.key.hex(), event.attempt);
  database_.run(
      "UPDATE agents SET status = 'running', started_at = coalesce(started_at, ?)"
      " WHERE id = ? AND attempt_id = ?",
      time_, event.agent, event.attempt);
  advance_wake(event.attempt, WakeState::started);
}

void Projector::operator()(const WorkerLaunched& event) const {
  database_.run("UPDATE attempts SET pid = ? WHERE id = ?", event.pid, event.attempt);
  database_.run("UPDATE agents SET pid = ? WHERE id = ? AND attempt_id = ?", event.pid, event.agent,
                event.attempt);
}

void Projector::operator()(const SessionReported& event) const {
  database_.run("UPDATE attempts SET session_id = ? WHERE id = ?", event.session, event.attempt);
}

void Projector::operator()(const StopRequested& event) const {
  database_.run("UPDATE attempts SET stop_requested_at = ? WHERE id = ?", time_, event.attempt);
}

void Projector::operator()(const PermissionDecided& event) const {
  database_.insert("permissions", {{"position", position_},
                                   {"attempt_id", event.attempt},
                                   {"agent_id", event.agent},
                                   {"timestamp", time_},
                                   {"allowed", event.is_allowed},
                                   {"ground", event.ground},
                                   {"question_id", event.question},
                                   {"request", event.request}});
}

void Projector::operator()(const AttemptEnded& event) const {
  database_.run(
      "UPDATE attempts SET status = ?, ended_at = ?, stopped_reason = ?, last_output_at = ?,"
      " runtime_model = ?, runtime_agent = ?, failure = ?, test_run_id = ?,"
      " base_test_run_id = ?, review_fleet_id = ?, summary = ?, error = ? WHERE id = ?",
      event.status, time_, event.stopped_reason, event.last_output_at, event.observed_model,
      event.observed_agent, event.failure, event.tests, event.base_tests, event.review,
      event.summary, event.error, event.attempt);
  database_.run(
      "UPDATE agents SET status = ?, completed_at = ?, result_contract = ?, stopped_reason = ?,"
      " error = ?, output = ? WHERE id = ? AND attempt_id = ?",
      event.status, time_, event.result_contract, event.stopped_reason, event.error, event.output,
      event.agent, event.attempt);
  add_findings(event);
  end_wake(event);
  end_claims_of(event.agent);
}

void Projector::add_findings(const AttemptEnded& ending) const {
  const auto& attempt = ending.attempt;
  // Format 1 has no charges, and a supervisor may have failed to record its last.
  if (ending.usage && ending.usage != total_of(mesh::usage_of({log_, position_}, attempt))) {
    add_charges(attempt, ending.agent,
                {{.model = ending.observed_model.value_or(""), .usage = *ending.usage}});
  }
  if (const auto& file = ending.output_file) {
    database_.run(
        "UPDATE attempts SET output_bytes = ?, output_sha256 = ?, output_truncated = ? WHERE id = "
        "?",
        file->bytes, file->digest.hex(), file->is_answer_cut, attempt);
  }
  for (int ordinal = 0; const auto& [path, digest] : ending.artifacts) {
    database_.insert("artifacts",
                     {{"attempt_id", attempt},
                      {"ordinal", ordinal++},
                      {"path", path},
                      {"sha256", digest ? std::optional{digest->hex()} : std::nullopt}});
  }
  for (int ordinal = 0; const auto& [code, message] : ending.diagnostics) {
    database_.insert(
        "diagnostics",
        {{"attempt_id", attempt}, {"ordinal", ordinal++}, {"code", code}, {"message", message}});
  }
  if (const auto& tree = ending.worktree) {
    database_.insert("worktrees", {{"attempt_id", attempt},
                                   {"path", tree->path},
                                   {"branch", tree->branch},
                                   {"base_commit", tree->base},
                                   {"head_commit", tree->commit},
                                   {"uncommitted", tree->has_uncommitted_changes},
                                   {"changed_count", tree->changed_count}});
    for (int ordinal = 0; const auto& path : tree->changed_files) {
      database_.insert("changed_files",
                       {{"attempt_id", attempt}, {"ordinal", ordinal++}, {"path", path}});
    }
  }
}

void TextEraser::operator()(const AttemptEnded& event) const {
  database.run("UPDATE attempts SET summary = ?, error = ? WHERE id = ?", event.summary,
               event.error, event.attempt);
  database.run("UPDATE agents SET error = ?, output = ? WHERE id = ? AND attempt_id = ?",
               event.error, event.output, event.agent, event.attempt);
  database.run("UPDATE diagnostics SET message = ? WHERE attempt_id = ?", Text{}, event.attempt);
}

void TextEraser::operator()(const PermissionDecided& event) const {
  database.run("UPDATE permissions SET request = ? WHERE position = ?", event.request, position);
}

}  // namespace meshledger::projections
