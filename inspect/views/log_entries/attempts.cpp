#include "inspect/views/log_entries/log_entry_builder.hpp"

namespace meshledger::inspect {
namespace {

LogEntry attempt_entry(const LogEntryBuilder& builder, std::string_view name, const auto& event) {
  return {name, builder.about(event.agent, {{"attempt_id", event.attempt}})};
}

LogEntry recovery_entry(const LogEntryBuilder& builder, const AgentId& agent,
                        std::optional<Time> started) {
  return {"agent_interrupted_recovered",
          builder.about(agent, {{"started_at", started},
                                {"recovered_at", builder.whole.time},
                                {"stopped_reason", StoppedReason::process_lost}})};
}

bool follows_revision(const mesh::History& history, const Event& queued) {
  const auto previous = history.event_at({queued.position.index - 1});
  return previous && std::holds_alternative<RevisionRequested>(previous->body);
}

/// Whether a retry or a revision comes with the ending. One that is asked for later does not change
/// what the ending meant.
bool is_followed_at_once(const mesh::History& history, const Event& ending) {
  const auto next = ending.ends_command ? std::nullopt : history.event_at(ending.position.next());
  return next && (std::holds_alternative<AttemptQueued>(next->body) ||
                  std::holds_alternative<RevisionRequested>(next->body));
}

}  // namespace

LogEntry LogEntryBuilder::operator()(const AttemptQueued& event) const {
  const auto last = history.before(whole.position).last(mesh::keys::tries(event.agent));
  if (event.turn || !last || follows_revision(history, whole))
    return attempt_entry(*this, "attempt_queued", event);
  const auto ending = history.last(mesh::keys::ending(last->attempt), Reading::with_text);
  auto retry =
      about(event.agent, {{"from_attempt", last->number},
                          {"to_attempt", event.number},
                          {"delay_ms", event.backoff.count()},
                          {"last_error", ending ? content_of(ending->error) : std::nullopt}});
  if (last->runtime == event.runtime) return {"agent_retry_scheduled", std::move(retry)};
  return {"agent_runtime_failover",
          object_of({{"from_runtime", last->runtime}, {"to_runtime", event.runtime}},
                    std::move(retry))};
}

LogEntry LogEntryBuilder::operator()(const AttemptStarted& event) const {
  return attempt_entry(*this, "attempt_started", event);
}

LogEntry LogEntryBuilder::operator()(const WorkerLaunched& event) const {
  return attempt_entry(*this, "worker_launched", event);
}

LogEntry LogEntryBuilder::operator()(const SessionReported& event) const {
  return attempt_entry(*this, "session_reported", event);
}

LogEntry LogEntryBuilder::operator()(const StopRequested& event) const {
  return attempt_entry(*this, "stop_requested", event);
}

LogEntry LogEntryBuilder::operator()(const AttemptEnded& event) const {
  const auto last = history.before(whole.position).last(mesh::keys::tries(event.agent));
  if (!last || last->attempt != event.attempt || is_followed_at_once(history, whole))
    return {"attempt_ended",
            about(event.agent, {{"attempt_id", event.attempt}, {"failure", event.failure}})};
  if (event.status == AgentStatus::complete) return attempt_entry(*this, "agent_completed", event);
  if (event.status == AgentStatus::interrupted) {
    const auto start = history.last(mesh::keys::start(event.attempt));
    return recovery_entry(*this, event.agent, start ? std::optional{start->time} : std::nullopt);
  }
  if (event.stopped_reason == StoppedReason::timeout) {
    return {"agent_fleet_timeout", about(event.agent, {{"reason", content_of(event.error)},
                                                       {"timed_out_at", whole.time}})};
  }
  return {"agent_failed_permanent", about(event.agent, {{"attempts", last->number},
                                                        {"failure", event.failure},
                                                        {"last_error", content_of(event.error)}})};
}

LogEntry LogEntryBuilder::operator()(const AgentLost& event) const {
  const auto imported = history.last(mesh::keys::imported_outcome(event.agent));
  return recovery_entry(*this, event.agent, imported ? imported->started_at : std::nullopt);
}

LogEntry LogEntryBuilder::operator()(const PermissionDecided& event) const {
  return {"permission_decided", about(event.agent, {{"attempt_id", event.attempt},
                                                    {"allowed", event.is_allowed},
                                                    {"ground", event.ground},
                                                    {"request", event.request.content()}})};
}

}  // namespace meshledger::inspect
