#pragma once

#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

namespace keys {
Key<PermissionDecided> permissions(const AgentId& agent);
}

struct RecordPermission {
  PermissionDecided decision;
};

/// A supervisor records what it answered its worker's host. What is said to be a person's answer
/// names the worker's question, and what nobody answered is denied.
Decision decide(const RuleContext& context, const RecordPermission& command);

}  // namespace meshledger::mesh
