#pragma once

#include <functional>
#include <stop_token>

#include "bridges/a2a/agents_file.hpp"
#include "bridges/a2a/protocol.hpp"
#include "mcp/executor/tool_executor.hpp"

namespace meshledger::a2a {

/// The way back to one request, whatever its binding and its version.
struct Responder {
  /// The result of an operation that does not stream, or the error of any.
  mcp::Request::Reply answer;
  std::function<void(JsonObject event, bool is_last)> stream;
  /// That ends any wait, and never the task.
  std::stop_token disconnected;
};

/// Does one operation of A2A 1.0 on the tasks of `agent`, which must outlive the executor's calls.
void perform(mcp::ToolExecutor& executor, const ServedAgent& agent, Operation operation,
             const Json& params, const Responder& responder);

}  // namespace meshledger::a2a
