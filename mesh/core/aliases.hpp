#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/core/present.hpp"

/// The words that views print in place of ids: short ids, workers' roles and tasks' keys.
namespace meshledger::mesh {

/// What an id is of. A run is a fleet, and a council a message.
enum class IdKind : std::uint8_t { fleet, agent, message, task, discussion, attempt };

/// One thing that a word may stand for.
struct IdMatch {
  std::string id;
  FleetId fleet;
};

/// Newest first. Messages are too many to index by their short ids, so all their ids are read.
std::vector<IdMatch> with_short_id(const Present& present, IdKind id_kind, std::string_view word);

/// Calls `take` for each worker in that role, or task with that key, from the newest back and for
/// as long as it returns true.
void for_each_labelled(const History& history, IdKind id_kind, std::string_view label,
                       const std::optional<FleetId>& fleet,
                       const std::function<bool(IdMatch)>& take);

/// The event that names the first fleet, council or test run of a repository.
std::optional<Event> first_event_in(const History& history, const Repository& repository);

/// Adds what the index needs for these three.
void index_aliases(const Body& body, eventlog::IndexChanges& changes);

}  // namespace meshledger::mesh
