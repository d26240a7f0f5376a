#include "inspect/views/log_entries/log_entry_builder.hpp"
#include "mesh/runs/keys.hpp"

// The `fleet_id` of an event of a task graph is the id of its run.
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

LogEntry LogEntryBuilder::operator()(const RunOpened& event) const {
  return {"run_opened", object_of({{"fleet_id", event.run},
                                   {"kind", event.goal ? "goal" : "orchestration"},
                                   {"permits", event.permits}})};
}

LogEntry LogEntryBuilder::operator()(const RunMoved& event) const {
  return {"run_status_changed", object_of({{"fleet_id", event.run}, {"status", event.status}})};
}

LogEntry LogEntryBuilder::operator()(const RunPatched& event) const {
  return {"run_state_patched",
          object_of({{"fleet_id", event.run}, {"state_version", event.version}})};
}

LogEntry LogEntryBuilder::operator()(const GraphOpened& event) const {
  return {"graph_opened", object_of({{"fleet_id", event.run},
                                     {"graph_id", event.graph},
                                     {"failure_mode", event.mode},
                                     {"parent_task_id", event.parent}})};
}

LogEntry LogEntryBuilder::operator()(const GraphStopped& event) const {
  return {"graph_stopped", about_ending(history, event.graph, event.reason)};
}

LogEntry LogEntryBuilder::operator()(const GraphEnded& event) const {
  return {"graph_ended", about_ending(history, event.graph, event.reason)};
}

LogEntry LogEntryBuilder::operator()(const TaskAdded& event) const {
  return {"task_added", object_of({{"fleet_id", event.run},
                                   {"task_id", event.task},
                                   {"key", event.key},
                                   {"role", event.role},
                                   {"depends_on", event.dependencies}})};
}

LogEntry LogEntryBuilder::operator()(const TaskMoved& event) const {
  return {"task_moved", object_of({{"fleet_id", event.run},
                                   {"task_id", event.task},
                                   {"from", event.from},
                                   {"to", event.to},
                                   {"agent_id", event.agent},
                                   {"failure_kind", event.failure},
                                   {"reported_status", event.shortfall}})};
}

LogEntry LogEntryBuilder::operator()(const TaskReported& event) const {
  const auto& report = event.report;
  return {event.ends_attempt() ? "task_reported" : "task_progress",
          object_of({{"fleet_id", run_of(history, mesh::keys::task(event.task))},
                     {"task_id", event.task},
                     {"agent_id", event.agent},
                     {"reported_status", report ? std::optional{report->status} : std::nullopt},
                     {"failure_kind", event.failure},
                     {"note", event.note ? std::optional{event.note->content()} : std::nullopt}})};
}

LogEntry LogEntryBuilder::operator()(const DelegationMoved& event) const {
  return {"delegation_moved", object_of({{"fleet_id", event.run},
                                         {"task_id", event.task},
                                         {"stage", event.stage},
                                         {"origin", event.origin},
                                         {"remote_task_id", event.remote_task}})};
}

}  // namespace meshledger::inspect
