#pragma once

#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

struct RegisterCapability {
  CapabilityRegistered capability;
};

struct RecordRoutingOutcome {
  RoutingOutcomeRecorded outcome;
};

/// Replaces the agent's capability, unless it is the same. An authenticated caller registers its
/// own, or that of an agent that it spawned.
Decision decide(const RuleContext& context, const RegisterCapability& command);

/// Anyone may judge any agent, and each judgement counts.
Decision decide(const RuleContext& context, const RecordRoutingOutcome& command);

}  // namespace meshledger::mesh
