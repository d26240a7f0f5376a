#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/core/decision.hpp"
#include "mesh/core/present.hpp"

namespace meshledger::mesh {

namespace keys {
Key<LandingQueued> landings();
Key<LandingQueued> landing(const LandingId& id);
/// By what was asked to land: a commit's, an agent's or a run's id, or a branch's full ref.
Key<LandingQueued> landings_of(std::string_view source);
Key<LandingMoved> landing_moves(const LandingId& id);
/// The moves that began to wait for an agent, a fleet or a council, or that hold an agent's work.
Key<LandingMoved> landing_waits(std::string_view awaited);
/// The moves to `moving` and to `landed` whose `result` is this commit.
Key<LandingMoved> landings_at(std::string_view result);
/// The same by the `commit` of their change, and by one of their authors.
Key<LandingMoved> landings_of_change(std::string_view commit);
Key<LandingMoved> landings_by(const AgentId& author);
Key<WorkDiscarded> discarding(const AgentId& agent);

/// In any queue, the landings that have not ended.
PresentKey<LandingQueued> live_landings();
}  // namespace keys

constexpr bool has_ended(LandingStage stage) {
  return stage >= LandingStage::landed && stage <= LandingStage::withdrawn;
}

struct Landing {
  Fact<LandingQueued> terms;
  /// Its last move. Before the first, one to `queued` that has the place and time of `terms`.
  Fact<LandingMoved> state;

  static std::optional<Landing> load(const History& history, const LandingId& id,
                                     Reading reading = Reading::typed_fields);
  /// For a landing that other facts prove to be there.
  static Landing known(const History& history, const LandingId& id,
                       Reading reading = Reading::typed_fields) {
    return of(history, history.known(keys::landing(id), reading), reading);
  }
  static Landing of(const History& history, Fact<LandingQueued> terms,
                    Reading reading = Reading::typed_fields);

  const LandingId& id() const { return terms.landing; }
  LandingStage stage() const { return state.stage; }
  /// Whether it waits for nothing but a lander.
  bool is_due() const { return stage() == LandingStage::queued || stage() == LandingStage::moving; }
  /// Whether it is over, or nothing but the merge of its pull request is left.
  bool is_handed_over() const {
    return has_ended(stage()) || stage() == LandingStage::awaiting_merge;
  }
  /// Whether an agent asked for it, with its token.
  bool is_by_agent() const { return terms.assurance == Assurance::authenticated; }

  /// A move that takes along what has been prepared and proven so far.
  LandingMoved move(LandingStage to) const;
  /// False unless it is in a stage that waits, and what it waits for has happened.
  bool is_wait_over(const History& history) const;
};

/// The id of what is to land: a commit, an agent or a run.
std::string source_of(const LandingQueued& terms);
bool is_same_queue(const LandingQueued& one, const LandingQueued& other);

/// Those that have not ended, oldest first.
std::vector<Landing> live_landings(const Present& present);
/// Those of the worker, and those of runs or commits that have waited with its work or landed it.
std::set<LandingId> landing_ids_of(const History& history, const AgentId& worker);
/// The landing that has opened this council, unless it has gone on without the council.
std::optional<Landing> landing_awaiting(const History& history, const MessageId& council);
/// A ballot in the council that declines, and says why.
std::optional<Fact<BallotCast>> objection_in(const History& history, const MessageId& council,
                                             Reading reading = Reading::typed_fields);

/// Whether its agent has ended complete on that commit, and has been neither revised nor discarded
/// since.
bool is_finished_work(const History& history, const Contribution& author);

/// Refuses once the agent's work has landed, is just landing, or has been discarded.
std::optional<Refusal> check_unsettled(const History& history, const AgentId& agent);

}  // namespace meshledger::mesh
