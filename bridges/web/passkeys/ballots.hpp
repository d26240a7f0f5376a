#pragma once

#include "bridges/web/views/views.hpp"
#include "mcp/executor/tool_executor.hpp"

/// Voting on the page. The passkey's signature is all that a ballot rests on, so these ask for no
/// more than a ticket that reads. They keep nothing between a challenge and its ballot.
namespace meshledger::web {

/// To the view of `id` that has this `name`. A vote is offered only on the council's own view,
/// which never comes to show another change. The view of a worker or a landing follows the work, so
/// it only leads there.
void add_voting(JsonObject& view, std::string_view name, const Sources& sources,
                const MessageId& id);

/// `{challenge}`, for the ballot that the request describes.
mcp::Answer challenge_for_ballot(mcp::ToolExecutor& executor, Json request);

/// Casts the same ballot, given with its assertion. Gives `{status, sequel}`. A request that is
/// repeated casts nothing more.
mcp::Answer cast_ballot(mcp::ToolExecutor& executor, Json request);

}  // namespace meshledger::web
