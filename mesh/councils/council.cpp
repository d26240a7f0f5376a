#include "mesh/councils/council.hpp"

#include <algorithm>

#include "mesh/councils/pins.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {
namespace {

CouncilStatus implied_status(const CouncilOpened& terms, const Tally& tally, Time now) {
  const bool late = terms.deadline && now >= *terms.deadline;
  const bool silence_approves = late && terms.silence_policy == SilencePolicy::approve;
  const auto support = tally.approving.weight + (silence_approves ? tally.pending.weight : 0);
  if (!tally.reachable) return CouncilStatus::rejected;
  if (tally.signoffs_met && support >= terms.quorum) return CouncilStatus::ratified;
  return late ? CouncilStatus::expired : CouncilStatus::open;
}

}  // namespace

std::optional<Council> Council::load(const History& history, const MessageId& id) {
  const auto opened = history.last(keys::council(id));
  if (!opened) return std::nullopt;

  Council council{.terms = *opened};
  for (const auto& voter : council.terms.voters) {
    if (const auto ballot = history.last(keys::ballots(id, voter.agent))) {
      council.take(*ballot);
    }
  }
  if (const auto resolved = history.last(keys::resolution(id))) {
    council.resolution = resolved->status;
  }
  return council;
}

void Council::take(const BallotCast& ballot) {
  const auto& voter = ballot.vote.voter;
  votes[voter] = ballot.vote;
  signers.erase(voter);
  if (ballot.seal) signers[voter] = ballot.seal->key;
}

bool Council::seats(const AgentId& agent) const {
  return std::ranges::count(terms.voters, agent, &Voter::agent) > 0;
}

Vote Council::next_vote(const AgentId& voter, bool approve) const {
  const auto last = votes.find(voter);
  const auto sequence = last == votes.end() ? 0 : last->second.sequence + 1;
  return {.voter = voter, .approve = approve, .sequence = sequence};
}

std::vector<Vote> Council::counted() const {
  std::vector<Vote> last;
  for (const auto& voter : terms.voters) {
    if (votes.contains(voter.agent)) last.push_back(votes.at(voter.agent));
  }
  return last;
}

Tally Council::tally(Time now) const {
  const auto voted = [this](bool approve) {
    return [this, approve](const AgentId& voter) {
      const auto vote = votes.find(voter);
      return vote != votes.end() && vote->second.approve == approve;
    };
  };
  const auto approves = voted(true);
  const auto declines = voted(false);

  Tally tally;
  for (const auto& [agent, weight] : terms.voters) {
    auto* side = &tally.pending;
    if (approves(agent)) side = &tally.approving;
    if (declines(agent)) side = &tally.declining;
    side->voters.push_back(agent);
    side->weight += weight.value_or(1);
  }
  tally.signoffs_met = std::ranges::all_of(terms.required_signoffs, approves);
  tally.reachable = tally.approving.weight + tally.pending.weight >= terms.quorum &&
                    std::ranges::none_of(terms.required_signoffs, declines);
  tally.status = resolution.value_or(implied_status(terms, tally, now));
  return tally;
}

std::optional<CouncilResolved> Council::resolution_due(Time now) const {
  const auto status = tally(now).status;
  if (resolution || status == CouncilStatus::open) return std::nullopt;
  return CouncilResolved{.council = terms.council, .status = status, .counted = counted()};
}

bool is_moot(const History& history, const MessageId& council) {
  if (const auto opening = history.last(keys::task_move(council)))
    return history.known(keys::moves(opening->task)).position != opening->position;
  if (const auto wait = history.last(keys::landing_waits(council.str()))) {
    const auto latest = history.known(keys::landing_moves(wait->landing));
    return has_ended(latest.stage) || latest.council != council;
  }
  const auto terms = history.last(keys::council(council));
  const auto is_at_work = [&](const Voter& voter) {
    return is_live(status_of(history, voter.agent));
  };
  return terms && terms->is_review && std::ranges::none_of(terms->voters, is_at_work);
}

std::vector<Fact<CouncilOpened>> councils_awaiting(const Present& present, const AgentId& voter,
                                                   Time now) {
  auto open = present.all(keys::open_councils(), Reading::with_text);
  std::erase_if(open, [&](const CouncilOpened& terms) {
    if (std::ranges::count(terms.voters, voter, &Voter::agent) == 0 ||
        is_moot(present, terms.council) || has_lost_seat(present, terms, voter))
      return true;
    const auto council = Council::load(present, terms.council);
    return !council || council->tally(now).status != CouncilStatus::open ||
           (is_known_or_pinned(present, voter) ? council->signers.contains(voter)
                                               : council->votes.contains(voter));
  });
  return open;
}

}  // namespace meshledger::mesh
