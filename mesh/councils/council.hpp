#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mesh/core/present.hpp"

namespace meshledger::mesh {

struct Tally {
  /// Voters in the council's order, and their weight together.
  struct Side {
    std::vector<AgentId> voters;
    std::uint64_t weight = 0;
  };

  CouncilStatus status{};
  Side approving;
  Side declining;
  /// Silent voters stay here even where the policy counts their silence as approval.
  Side pending;
  bool signoffs_met = false;
  bool reachable = false;

  std::uint64_t total_weight() const {
    return approving.weight + declining.weight + pending.weight;
  }
};

struct Council {
  CouncilOpened terms;
  /// The last vote of each voter who has voted.
  std::map<AgentId, Vote> votes{};
  /// The keys of those whose last vote is signed.
  std::map<AgentId, Signer> signers{};
  /// The status that the log has recorded as final, if it has.
  std::optional<CouncilStatus> resolution{};

  static std::optional<Council> load(const History& history, const MessageId& id);

  void take(const BallotCast& ballot);

  bool seats(const AgentId& agent) const;
  /// The vote that `voter` would cast now.
  Vote next_vote(const AgentId& voter, bool approve) const;
  /// The last votes in the order of the voters, as a resolution lists them.
  std::vector<Vote> counted() const;
  /// The status is the recorded one, else the one that the votes and the clock imply.
  Tally tally(Time now) const;
  /// The result that is to be recorded now, if the vote has ended and has none yet.
  std::optional<CouncilResolved> resolution_due(Time now) const;
};

/// Whether an open council can decide nothing any more: its task has been skipped or cancelled, its
/// landing has gone on without it, or its reviewer has ended.
bool is_moot(const History& history, const MessageId& council);

/// The open councils in which `voter` has yet to vote, with their subjects. A vote that was only
/// asserted in the name of one who can sign leaves the council waiting.
std::vector<Fact<CouncilOpened>> councils_awaiting(const Present& present, const AgentId& voter,
                                                   Time now);

}  // namespace meshledger::mesh
