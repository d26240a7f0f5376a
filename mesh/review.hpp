#pragma once

#include <optional>
#include <span>

#include "eventlog/snapshot.hpp"
#include "mesh/decision.hpp"

namespace meshledger::mesh {

/// An event that the rules would not have produced.
struct Objection {
  Position position;
  Refusal refusal;
};

/// Decides a stored command again, with the rules that decide live ones, on the log as it stood
/// before. Returns the first event that they would have refused, or decided otherwise.
/// `import_end` is what `end_of_import` gives for event 1.
std::optional<Objection> review(const eventlog::Snapshot& log, Position import_end,
                                std::span<const Event> command);

}  // namespace meshledger::mesh
