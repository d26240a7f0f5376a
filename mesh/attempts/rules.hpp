#pragma once

#include <optional>
#include <vector>

#include "mesh/core/command_context.hpp"

/// An attempt is queued, started and ended, in that order and once each. One that is stopped in
/// the queue is never started.
namespace meshledger::mesh {

struct StartAttempt {
  AttemptStarted start;
};

struct RecordLaunch {
  WorkerLaunched launch;
};

struct RecordSession {
  SessionReported report;
};

struct EndAttempt {
  AttemptEnded ending;
  /// The next attempt at the same task.
  std::optional<AttemptQueued> retry{};
  /// Makes that attempt a revision of work that failed its tests or its review.
  std::optional<RevisionRequested> revision{};
};

struct RequestStop {
  StopRequested request;
};

struct StopAgents {
  std::vector<AgentId> agents;
};

/// Refuses unless the caller is a supervisor, and the attempt is that agent's.
std::optional<Refusal> check_report_on(const RuleContext& context, const AttemptId& attempt,
                                       const AgentId& agent);
bool is_running(const History& history, const AttemptId& attempt);

/// Whether the attempt was cancelled or ran out of time. That ends the agents and tasks under it.
/// A budget need not, since they draw on it too.
bool ends_its_tree(const AttemptEnded& ending);

/// Whether the agent may be given another attempt after this one, whose ending the log does not
/// hold yet. Those that met a usage limit have an allowance of their own, and each revision starts
/// the count again.
bool has_attempts_left(const History& history, const AttemptEnded& ending);

Decision decide(const RuleContext& context, const StartAttempt& command);

/// Only an attempt that is still running has a process, or a session, to record.
Decision decide(const RuleContext& context, const RecordLaunch& command);
Decision decide(const RuleContext& context, const RecordSession& command);

/// An attempt ends once: a later report decides nothing. A request to stop outranks a retry.
/// The last agent to end settles its fleet. A complete attempt names only tests that passed on its
/// commit, and only a review that approved it.
Decision decide(const RuleContext& context, const EndAttempt& command);

/// A worker may stop only itself, its descendants and what they asked for. Asking again decides
/// nothing.
Decision decide(const RuleContext& context, const RequestStop& command);

/// A request to stop for each live attempt of these agents, and each turn that they woke.
Decision decide(const CommandContext& context, const StopAgents& command);

}  // namespace meshledger::mesh
