#pragma once

#include "mcp/tools/routing/vocabulary.hpp"

/// A summary of the calls that went through the wrappers of text models.
namespace meshledger::cli::wrapper_usage {

mcp::Shape summary_input();
/// An admitted summary, with a statement that nothing follows from it.
Outcome<JsonObject> status_of(const Json& summary);

}  // namespace meshledger::cli::wrapper_usage
