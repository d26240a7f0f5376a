#pragma once

#include <optional>

#include "mesh/core/history.hpp"
#include "platform/formats/json/json_fwd.hpp"

/// Which actions a view shows buttons for. The tools' rules still decide each one that is taken.
namespace meshledger::web {

/// A fleet or a run, or one agent or one task of it.
struct Subject {
  FleetId fleet;
  std::optional<AgentId> agent{};
  std::optional<TaskId> task{};
};

/// Adds `Offers` of script/data.d.ts to a view of `id`, and of the `task` that it has open. The log
/// has the say, so a view of an earlier step offers the same.
void add_offers(JsonObject& view, const mesh::History& history, const std::string& id,
                const TaskId& task);

}  // namespace meshledger::web
