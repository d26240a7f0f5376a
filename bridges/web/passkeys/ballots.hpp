#pragma once

#include "bridges/web/views/views.hpp"
#include "mcp/executor/tool_executor.hpp"

/// Voting on the page. The passkey's signature is all that a ballot rests on, so these ask for no
/// more than a ticket that reads. They keep nothing between a challenge and its ballot.
namespace meshledger::web {

/// Whether the council still waits, and takes a passkey from any voter.
bool takes_passkeys(const eventlog::Log& log, const MessageId& council);

/// Who can vote in the council with which passkeys, and what they should know first. Null unless it
/// `takes_passkeys`.
Json ballot_form_for(const Sources& sources, const MessageId& council);

/// `{challenge}`, for the ballot that the request describes.
mcp::Answer challenge_for_ballot(mcp::ToolExecutor& executor, Json request);

/// Casts the same ballot, given with its assertion. Gives `{status, sequel}`. A request that is
/// repeated casts nothing more.
mcp::Answer cast_ballot(mcp::ToolExecutor& executor, Json request);

}  // namespace meshledger::web
