#pragma once

#include "workers/runtimes/dialog.hpp"

/// An agent tells of a tool call in several updates, each with the fields that have changed.
namespace meshledger::workers::acp {

/// Takes a `tool_call` or a `tool_call_update`.
void parse_tool_update(const Json& update, WorkerOutput& worker_output);

/// From the `toolCall` of a request, and what the agent has told of that call before.
PermissionRequest permission_request_for(const Json& update, const WorkerOutput& worker_output);

}  // namespace meshledger::workers::acp
