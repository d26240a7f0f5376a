#pragma once

#include "mesh/core/history.hpp"
#include "platform/formats/json/json_fwd.hpp"

/// A report is drawn from the page's views, and goes to people who may not read the whole ledger.
/// These take out of one of its chapters what the page may show and the report may not.
namespace meshledger::web {

/// Wherever a task's prompt is quoted: in the message that hands it out, in the proposal to start
/// it, and in a name that was made of it.
void withhold_prompts(JsonObject& chapter, const mesh::History& history);

/// An agent of another fleet goes by its id, and not by its name or role.
void withhold_other_fleets(Json& chapter, const FleetId& fleet, const mesh::History& history);

}  // namespace meshledger::web
