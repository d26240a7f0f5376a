#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "mesh/core/identity.hpp"

/// A review is a fleet of agents that may only read. Each has a council to itself, so that no
/// reviewer sees another's vote, and no vote ends another's chance to give its findings.
namespace meshledger::mesh {

namespace keys {
/// The reviewers' councils on a change with this patch.
Key<CouncilOpened> reviews_on(const Digest& patch);
}  // namespace keys

struct Opinion {
  AgentId reviewer;
  CouncilOpened council;
  /// Absent until the reviewer has voted. Its note holds the findings.
  std::optional<BallotCast> ballot{};

  bool approves() const { return ballot && ballot->vote.approve; }
  bool declines() const { return ballot && !ballot->vote.approve; }
};

/// One for each of the fleet's reviewers, oldest first.
std::vector<Opinion> opinions_in(const History& history, const FleetId& review,
                                 Reading reading = Reading::typed_fields);

/// The reviewers, of any review, who have approved a change with this patch.
std::set<AgentId> approving_reviewers(const History& history, const Digest& patch);

/// Refuses unless the program opens the council, on a change, for the one agent that was started
/// to vote in it and that did not propose it.
std::optional<Refusal> check_review_council(const RuleContext& context, const CouncilOpened& terms);

/// Refuses unless the fleet has reviewers, and each of them has approved this commit.
std::optional<Refusal> check_approved(const History& history, const FleetId& review,
                                      std::string_view commit);

}  // namespace meshledger::mesh
