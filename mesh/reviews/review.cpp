#include "mesh/reviews/review.hpp"

namespace meshledger::mesh {
namespace {

const Tag<CouncilOpened> reviews_tag{'v', 'p'};

/// A forged council may have no voter, and the verifier must get past it.
Opinion opinion_in(const History& history, const CouncilOpened& council, Reading reading) {
  const auto reviewer = council.voters.empty() ? AgentId{} : council.voters.front().agent;
  return {.reviewer = reviewer,
          .council = council,
          .ballot = history.last(keys::ballots(council.council, reviewer), reading)};
}

}  // namespace

Key<CouncilOpened> keys::reviews_on(const Digest& patch) { return {reviews_tag, {patch.view()}}; }

std::vector<Opinion> opinions_in(const History& history, const FleetId& review, Reading reading) {
  std::vector<Opinion> opinions;
  for (const auto& agent : history.all(keys::members(review))) {
    const auto& id = agent.review_council;
    const auto council = id ? history.last(keys::council(*id)) : std::nullopt;
    if (council && council->is_review) opinions.push_back(opinion_in(history, *council, reading));
  }
  return opinions;
}

std::set<AgentId> approving_reviewers(const History& history, const Digest& patch) {
  std::set<AgentId> reviewers;
  for (const auto& council : history.all(keys::reviews_on(patch))) {
    if (const auto opinion = opinion_in(history, council, Reading::typed_fields);
        opinion.approves())
      reviewers.insert(opinion.reviewer);
  }
  return reviewers;
}

std::optional<Refusal> check_review_council(const RuleContext& context,
                                            const CouncilOpened& terms) {
  const auto reviewer = terms.voters.size() == 1
                            ? context.history.last(keys::agent(terms.voters.front().agent))
                            : std::nullopt;
  if (context.caller.actor == Actor::system() && terms.change && terms.require_authenticated &&
      reviewer && reviewer->review_council == terms.council && reviewer->agent != terms.proposer)
    return std::nullopt;
  return refuse(Refusal::invalid_council, "council {} is not one that a review would have",
                terms.council);
}

std::optional<Refusal> check_approved(const History& history, const FleetId& review,
                                      std::string_view commit) {
  const auto opinions = opinions_in(history, review);
  const auto approves_it = [&](const Opinion& opinion) {
    const auto& change = opinion.council.change;
    return opinion.approves() && change && change->commit == commit;
  };
  if (!opinions.empty() && std::ranges::all_of(opinions, approves_it)) return std::nullopt;
  return refuse(Refusal::false_evidence, "{} is no review that approved commit {}", review, commit);
}

}  // namespace meshledger::mesh
