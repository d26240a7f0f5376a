#pragma once

#include "mcp/executor/tool.hpp"

namespace meshledger::web {

/// What `meshledger cost` gives for the last days in every repository, added up by the argument
/// `by`. This reads the tables, and the work that it returns runs git.
Outcome<mcp::Job::Work> prepare_cost_view(const mcp::Call& call);

}  // namespace meshledger::web
