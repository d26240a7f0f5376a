#pragma once

#include "mesh/core/identity.hpp"

/// Imported events obeyed MeshFleet's rules and not ours, so MeshFleet's checks judge what they
/// say. These rules only keep them in their place: right after event 0, and never again.
namespace meshledger::mesh {

struct BeginImport {
  ImportBegan import;
};

struct LoseAgent {
  AgentId agent;
};

/// Only a ledger in which nothing has happened takes an import.
Decision decide(const RuleContext& context, const BeginImport& command);

/// An agent that was imported while at work is lost once. The last to end settles its fleet.
Decision decide(const RuleContext& context, const LoseAgent& command);

/// The position after the events that `event` announces, if it begins an import. Otherwise 0.
Position end_of_import(const Event& event);

/// For an event that says that it is imported, or lies before `import_end`.
std::optional<Refusal> check_import(const History& before, Position import_end, const Event& event);

}  // namespace meshledger::mesh
