#pragma once

#include "mcp/tools/routing/schemas.hpp"

namespace meshledger::mcp::advice {

InputSchema compilation_input();
/// Joins what candidates are declared to be with what was observed of them.
JsonObject compile(const Json& input);

Property observations_property();
bool is_of_one_of(Field candidates, Field observation);
JsonObject compile(const JsonArray& candidates, const Json& observations);

}  // namespace meshledger::mcp::advice
