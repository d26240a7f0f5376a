#include "inspect/views/runs/log_lines.hpp"

#include "mesh/runs/keys.hpp"

namespace meshledger::inspect {
namespace {

/// For the event that the key lists, which names its run.
std::optional<RunId> run_of(const mesh::History& history, const auto& key) {
  const auto fact = history.last(key);
  return fact ? std::optional{fact->run} : std::nullopt;
}

JsonObject about_ending(const mesh::History& history, const GraphId& graph, GraphEnding reason) {
  return object_of({{"fleet_id", run_of(history, mesh::keys::graph(graph))},
                    {"graph_id", graph},
                    {"reason", reason}});
}

}  // namespace

LogEntry entry_for(const mesh::History& /*history*/, const RunOpened& event) {
  return {"run_opened", object_of({{"fleet_id", event.run},
                                   {"kind", event.goal ? "goal" : "orchestration"},
                                   {"permits", event.permits}})};
}

LogEntry entry_for(const mesh::History& /*history*/, const RunMoved& event) {
  return {"run_status_changed", object_of({{"fleet_id", event.run}, {"status", event.status}})};
}

LogEntry entry_for(const mesh::History& /*history*/, const RunPatched& event) {
  return {"run_state_patched",
          object_of({{"fleet_id", event.run}, {"state_version", event.version}})};
}

LogEntry entry_for(const mesh::History& /*history*/, const GraphOpened& event) {
  return {"graph_opened", object_of({{"fleet_id", event.run},
                                     {"graph_id", event.graph},
                                     {"failure_mode", event.mode},
                                     {"parent_task_id", event.parent}})};
}

LogEntry entry_for(const mesh::History& history, const GraphStopped& event) {
  return {"graph_stopped", about_ending(history, event.graph, event.reason)};
}

LogEntry entry_for(const mesh::History& history, const GraphEnded& event) {
  return {"graph_ended", about_ending(history, event.graph, event.reason)};
}

LogEntry entry_for(const mesh::History& /*history*/, const TaskAdded& event) {
  return {"task_added", object_of({{"fleet_id", event.run},
                                   {"task_id", event.task},
                                   {"key", event.key},
                                   {"role", event.role},
                                   {"depends_on", event.dependencies}})};
}

LogEntry entry_for(const mesh::History& /*history*/, const TaskMoved& event) {
  return {"task_moved", object_of({{"fleet_id", event.run},
                                   {"task_id", event.task},
                                   {"from", event.from},
                                   {"to", event.to},
                                   {"agent_id", event.agent},
                                   {"failure_kind", event.failure},
                                   {"reported_status", event.shortfall}})};
}

LogEntry entry_for(const mesh::History& history, const TaskReported& event) {
  const auto& report = event.report;
  return {event.ends_attempt() ? "task_reported" : "task_progress",
          object_of({{"fleet_id", run_of(history, mesh::keys::task(event.task))},
                     {"task_id", event.task},
                     {"agent_id", event.agent},
                     {"reported_status", report ? std::optional{report->status} : std::nullopt},
                     {"failure_kind", event.failure},
                     {"note", event.note ? std::optional{event.note->content()} : std::nullopt}})};
}

LogEntry entry_for(const mesh::History& /*history*/, const DelegationMoved& event) {
  return {"delegation_moved", object_of({{"fleet_id", event.run},
                                         {"task_id", event.task},
                                         {"stage", event.stage},
                                         {"origin", event.origin},
                                         {"remote_task_id", event.remote_task}})};
}

}  // namespace meshledger::inspect
