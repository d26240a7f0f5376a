#pragma once

#include <vector>

#include "mesh/identity.hpp"

namespace meshledger::mesh {

/// A new agent, and the attempt that will run it.
struct Recruit {
  AgentSpawned agent;
  AttemptStarted attempt;
};

struct SpawnFleet {
  FleetCreated fleet;
  std::vector<Recruit> recruits;
};

struct AttachAgent {
  Recruit recruit;
};

struct RecordLaunch {
  WorkerLaunched launch;
};

struct EndAttempt {
  AttemptEnded ending;
};

/// A fleet starts with at least one agent, or it would never end.
Decision decide(const Situation& situation, const SpawnFleet& command);

/// A running fleet takes another agent, and an abandoned one runs again with it.
Decision decide(const Situation& situation, const AttachAgent& command);

/// Only an attempt that is still running has a process to record.
Decision decide(const Situation& situation, const RecordLaunch& command);

/// An attempt ends once: a later report decides nothing. The last agent to end settles its fleet.
Decision decide(const Situation& situation, const EndAttempt& command);

}  // namespace meshledger::mesh
