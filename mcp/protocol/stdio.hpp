#pragma once

#include "mcp/executor/tool_executor.hpp"

namespace meshledger::mcp {

/// Serves MCP with one message a line, until `input` ends and every request is answered, the
/// client stops listening, or `interrupt` becomes readable.
void serve_lines(ToolExecutor& executor, const Services& services, const Listing& listed,
                 const Descriptor& input, const Descriptor& output, const Descriptor& interrupt);

}  // namespace meshledger::mcp
