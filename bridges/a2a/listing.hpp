#pragma once

#include <string_view>

#include "inspect/json.hpp"
#include "mesh/history.hpp"

namespace meshledger::a2a {

/// The result of ListTasks for one served agent.
Outcome<JsonObject> list_tasks(const mesh::History& history, std::string_view addressee,
                               Json params);

}  // namespace meshledger::a2a
