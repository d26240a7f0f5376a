#pragma once

#include <functional>
#include <stop_token>

#include "bridges/a2a/protocol.hpp"
#include "bridges/a2a/roster.hpp"
#include "mcp/executor/desk.hpp"

namespace meshledger::a2a {

/// The way back to one request, whatever its binding and its version.
struct Outlet {
  /// The result of an operation that does not stream, or the error of any.
  mcp::Request::Reply answer;
  std::function<void(JsonObject event, bool is_last)> stream;
  /// That ends any wait, and never the task.
  std::stop_token deserted;
};

/// Does one operation of A2A 1.0 on the tasks of `agent`, which must outlive the desk's calls.
void perform(mcp::Desk& desk, const ServedAgent& agent, Operation operation, const Json& params,
             const Outlet& outlet);

}  // namespace meshledger::a2a
