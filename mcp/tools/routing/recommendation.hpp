#pragma once

#include "mcp/tools/routing/schemas.hpp"

namespace meshledger::mcp::advice {

InputSchema recommendation_input();
/// Here and in the other advisers, `input` has been validated by the schema beside it.
JsonObject recommend(const Json& input);

/// The rows of the first so many, and of all that were excluded. `candidates` are those that were
/// ranked.
JsonArray ranked_rows(const mesh::advice::Ranking& ranking, const Json& candidates,
                      std::size_t most);
JsonArray excluded_rows(const mesh::advice::Ranking& ranking, const Json& candidates);

}  // namespace meshledger::mcp::advice
