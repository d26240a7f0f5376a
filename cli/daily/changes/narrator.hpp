#pragma once

#include <optional>
#include <set>
#include <string>

#include "cli/workspace.hpp"
#include "workers/output/transcript.hpp"

namespace meshledger::cli {

/// Tells on standard output, a line at a time, what happens to some workers and landings: what each
/// worker does, its tests, its reviews, its revisions, and what each landing waits for.
class Narrator {
 public:
  /// It tells of the events from `start` on. `workspace` must outlive it.
  Narrator(Workspace& workspace, Position start) : workspace_{workspace}, next_{start} {}

  void follow(const AgentId& agent) { agents_.insert(agent); }
  /// Its authors are followed too, once they are known.
  void follow(const LandingId& landing) { landings_.insert(landing); }

  void catch_up();
  /// Whether a worker is writing, of which the log gives no sign.
  bool has_live_output() const { return transcript_.has_value(); }

 private:
  void tell(const mesh::History& history, const AttemptStarted& event);
  void tell(const mesh::History& history, const AttemptEnded& event);
  void tell(const mesh::History& history, const UsageCharged& event);
  void tell(const mesh::History& history, const TestsRan& event);
  void tell(const mesh::History& history, const RevisionRequested& event);
  void tell(const mesh::History& history, const CouncilOpened& event);
  void tell(const mesh::History& history, const BallotCast& event);
  void tell(const mesh::History& history, const LandingQueued& event);
  void tell(const mesh::History& history, const LandingMoved& event);
  void tell(const mesh::History& /*history*/, const auto& /*event*/) {}

  void end_transcript();

  Workspace& workspace_;
  Position next_;
  std::set<AgentId> agents_;
  std::set<LandingId> landings_;
  /// Those on the followed work.
  std::set<MessageId> councils_;
  /// Of one worker at a time, since the lines of several would be a jumble.
  std::optional<workers::Transcript> transcript_;
  std::optional<AgentId> transcribed_;
};

}  // namespace meshledger::cli
