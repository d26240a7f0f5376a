#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "schema/events.hpp"

namespace meshledger::testing {

/// What stands for git: the commits that each target's ref has pointed to, oldest first.
using Refs = std::map<std::string, std::vector<std::string>>;

/// Follows the events of some landings, and notes each that breaks the contract of the queue. It
/// shares no code with the rules, the scheduler or the verifier.
class LandingChecker {
 public:
  void take(const Event& event);
  /// For when a command and the scheduler's steps after it have been taken.
  void check_waits();
  /// What is wrong, given that every landing should have ended by now.
  std::vector<std::string> verdict(const Refs& refs);

 private:
  struct Landing {
    LandingQueued terms;
    LandingMoved state;
  };

  struct Agent {
    FleetId fleet;
    bool is_at_work = true;
    bool is_discarded = false;
    /// Of its last attempt, if that is complete.
    std::optional<std::string> commit{};
  };

  void expect(bool is_so, std::string_view rule);
  void see(const auto& /*event*/) {}
  void see(const AgentSpawned& event) { agents_[event.agent] = {.fleet = event.fleet}; }
  void see(const AttemptQueued& event);
  void see(const AttemptEnded& event);
  void see(const WorkDiscarded& event);
  void see(const TestsRan& event);
  void see(const CouncilOpened& event) { councils_[event.council] = event; }
  void see(const BallotCast& event);
  void see(const CouncilResolved& event) { outcomes_[event.council] = event.status; }
  void see(const LandingQueued& event);
  void see(const LandingMoved& event);

  void check_intent(const Landing& landing, const LandingMoved& intent);
  void check_unlanded(const AgentId& agent);
  bool is_current(const Contribution& author) const;
  bool has_reason_to_wait(const LandingMoved& state) const;

  Position position_;
  std::map<AgentId, Agent> agents_;
  /// The commit of each run that passed.
  std::map<TestRunId, std::string> passed_;
  std::map<MessageId, CouncilOpened> councils_;
  std::map<MessageId, CouncilStatus> outcomes_;
  /// Those in which someone has declined, and said why.
  std::set<MessageId> contested_;
  std::map<LandingId, Landing> landings_;
  /// By target, in the order of the log.
  Refs landed_;
  std::vector<std::string> violations_;
};

}  // namespace meshledger::testing
