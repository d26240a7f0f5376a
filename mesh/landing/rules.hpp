#pragma once

#include "mesh/core/identity.hpp"
#include "mesh/landing/landing.hpp"

/// The rules see no git. They hold a lander to what the log itself can show: that it names only
/// tests that passed and councils that ratified, and that it says what it will do before it does.
namespace meshledger::mesh {

struct QueueLanding {
  LandingQueued terms;
};

/// The lander's word.
struct MoveLanding {
  LandingMoved move;
};

/// The scheduler's step.
struct ResumeLanding {
  LandingId landing;
};

struct WithdrawLanding {
  LandingId landing;
};

struct Discard {
  WorkDiscarded discarded;
};

/// Decides nothing if the same work is in the same queue already. Only the operator can accept
/// flagged files, and a worker may land only the agents and runs under it.
Decision decide(const RuleContext& context, const QueueLanding& command);

/// Only a landing that is due moves, or one whose pull request has been merged or given up. It
/// lands only what it last said that it was `moving` to, though a forge may have made other commits
/// of it.
Decision decide(const RuleContext& context, const MoveLanding& command);

/// Puts a landing back in its queue once its wait is over.
Decision decide(const RuleContext& context, const ResumeLanding& command);

/// Only the operator withdraws, and not once the ref may have moved. Asking again decides nothing.
Decision decide(const RuleContext& context, const WithdrawLanding& command);

/// Only the operator discards, and only the work of an agent that has ended and has not landed.
Decision decide(const RuleContext& context, const Discard& command);

}  // namespace meshledger::mesh
