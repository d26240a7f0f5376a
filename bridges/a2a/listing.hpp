#pragma once

#include <string_view>

#include "mesh/core/history.hpp"
#include "platform/formats/json/json_fwd.hpp"
#include "schema/refusal.hpp"

namespace meshledger::a2a {

/// The result of ListTasks for one served agent.
Outcome<JsonObject> list_tasks(const mesh::History& history, std::string_view addressee,
                               Json params);

}  // namespace meshledger::a2a
