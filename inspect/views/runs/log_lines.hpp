#pragma once

#include "inspect/views/event_views.hpp"

/// The events of task graphs as lines of the event log. Their `fleet_id` is their run's id.
namespace meshledger::inspect {

LogEntry entry_for(const mesh::History& history, const RunOpened& event);
LogEntry entry_for(const mesh::History& history, const RunMoved& event);
LogEntry entry_for(const mesh::History& history, const RunPatched& event);
LogEntry entry_for(const mesh::History& history, const GraphOpened& event);
LogEntry entry_for(const mesh::History& history, const GraphStopped& event);
LogEntry entry_for(const mesh::History& history, const GraphEnded& event);
LogEntry entry_for(const mesh::History& history, const TaskAdded& event);
LogEntry entry_for(const mesh::History& history, const TaskMoved& event);
LogEntry entry_for(const mesh::History& history, const TaskReported& event);
LogEntry entry_for(const mesh::History& history, const DelegationMoved& event);

}  // namespace meshledger::inspect
