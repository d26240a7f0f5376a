#pragma once

#include <functional>

#include "mcp/executor/tool_executor.hpp"

namespace meshledger::mcp {

/// Serves MCP with one message a line, until `input` ends and every request is answered, the
/// client stops listening, or `interrupt` becomes readable.
///
/// Throws NewerLedger once a later release has upgraded the ledger. If `has_successor` says that
/// another server will go on with these streams, each request that was read has had a response by
/// then, and `input` is at the start of a line.
void serve_lines(ToolExecutor& executor, const Services& services, const Listing& listed,
                 const Descriptor& input, const Descriptor& output, const Descriptor& interrupt,
                 const std::function<bool()>& has_successor);

}  // namespace meshledger::mcp
