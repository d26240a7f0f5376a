#include "mesh/councils/rules.hpp"

#include <set>

#include "mesh/core/event_indexer.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/councils/pins.hpp"
#include "mesh/councils/seats.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/rules.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/reviews/review.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {
namespace {

Refusal no_such(const MessageId& council) {
  return refuse(Refusal::unknown_council,
                "there is no council {}; use the message_id that open_ratification returned",
                council);
}

std::vector<AgentId> without_repeats(std::vector<AgentId> agents) {
  std::set<AgentId> met;
  std::erase_if(agents, [&met](const AgentId& agent) { return !met.insert(agent).second; });
  return agents;
}

std::optional<Refusal> check_council_terms(const OpenCouncil& command,
                                           const std::set<AgentId>& voters) {
  constexpr auto invalid = Refusal::invalid_council;
  if (voters.empty()) {
    return refuse(invalid, "there are no voters; give 'voters', or a fleet with other agents");
  }
  if (voters.contains(everyone())) {
    return refuse(invalid, "'*' cannot vote; leave out 'voters' to ask the whole fleet");
  }
  if (command.require_authenticated && command.silence_policy == SilencePolicy::approve) {
    return refuse(invalid,
                  "nobody signs a silence, so 'require_authenticated' rules out the "
                  "'silence_policy' approve");
  }
  for (const auto& agent : command.required_signoffs) {
    if (!voters.contains(agent)) {
      return refuse(invalid, "'required_signoffs' names {}, who is not a voter", agent);
    }
  }
  std::uint64_t total = voters.size();
  for (const auto& [agent, weight] : command.weights) {
    if (!voters.contains(agent)) {
      return refuse(invalid, "'weights' names {}, who is not a voter", agent);
    }
    if (weight < 1 || weight > limits::voter_weight) {
      return refuse(invalid, "'weights' must each be from 1 to {}", limits::voter_weight);
    }
    total += weight - 1;
  }
  if (total > limits::total_weight) {
    return refuse(invalid, "'weights' add up to {}, and the limit is {}", total,
                  limits::total_weight);
  }
  if (command.quorum < 1 || command.quorum > total) {
    return refuse(invalid, "'quorum' must be from 1 to the voters' total weight, {}", total);
  }
  return std::nullopt;
}

CouncilOpened terms_of(const OpenCouncil& command, const std::vector<AgentId>& voters) {
  std::vector<Voter> seats;
  for (const auto& agent : voters) {
    seats.push_back({.agent = agent});
    if (command.weights.contains(agent)) seats.back().weight = command.weights.at(agent);
  }
  return {.council = command.council,
          .fleet = command.fleet,
          .proposer = command.proposer,
          .subject = command.subject,
          .payload_digest = command.payload.digest(),
          .quorum = command.quorum,
          .voters = std::move(seats),
          .required_signoffs = without_repeats(command.required_signoffs),
          .deadline = command.deadline,
          .silence_policy = command.silence_policy,
          .repository = command.names_repository_in_terms ? command.repository : std::nullopt,
          .change = command.change,
          .require_authenticated = command.require_authenticated,
          .is_review = command.is_review,
          .pinned = command.pinned.empty() ? std::nullopt : std::optional{command.pinned}};
}

BallotCast next_ballot(const Council& council, const CastVote& command) {
  return {.council = command.council,
          .vote = council.next_vote(command.voter, command.approve),
          .note = command.note};
}

/// A ballot adds nothing if it repeats its voter's choice, unless it signs a vote that was
/// unsigned.
bool is_repeat(const Council& council, const BallotCast& ballot) {
  const auto& [voter, approve, sequence] = ballot.vote;
  return sequence > 0 && council.votes.at(voter).approve == approve &&
         (!ballot.seal || council.signers.contains(voter));
}

}  // namespace

Decision decide(const RuleContext& context, const OpenCouncil& command) {
  if (auto refusal = check_sending(context, command.council, command.proposer)) {
    return *refusal;
  }
  const auto voters = command.voters
                          ? without_repeats(*command.voters)
                          : members_besides(context.history, command.fleet, command.proposer);
  if (auto refusal = check_council_terms(command, {voters.begin(), voters.end()})) {
    return *refusal;
  }
  auto terms = terms_of(command, voters);
  if (auto refusal = check_pins(context.history, terms)) return *refusal;
  if (auto refusal = terms.is_review ? check_review_council(context, terms) : std::nullopt)
    return *refusal;
  auto events = emit(MessageSent{.message = command.council,
                                 .fleet = command.fleet,
                                 .sender = command.proposer,
                                 .audience = Audience::voters,
                                 .recipients = voters,
                                 .type = MessageType::question,
                                 .payload = command.payload},
                     std::move(terms));
  if (command.repository && !command.names_repository_in_terms) {
    events->emplace_back(
        RepositoryNoted{.subject = command.council.str(), .repository = *command.repository});
  }
  return events;
}

Decision decide(const RuleContext& context, const CastVote& command) {
  if (auto refusal = context.caller.check_acting_as(command.voter)) return *refusal;
  auto council = Council::load(context.history, command.council);
  if (!council) return no_such(command.council);
  const auto& [actor, signer, fleet] = context.caller;
  // In format 1 a seat was not bound to a key.
  if (auto refusal = command.format > 1 ? check_voter(context.history, *council, command.voter,
                                                      signer, context.now)
                                        : std::nullopt)
    return *refusal;

  auto ballot = next_ballot(*council, command);
  if (signer && command.signature)
    ballot.seal = Seal{.key = *signer, .signature = *command.signature};
  if (auto refusal = check_ballot(context.history.ledger(), *council, ballot, actor, context.now))
    return *refusal;
  if (is_repeat(*council, ballot)) return nothing();

  council->take(ballot);
  const auto resolved = council->resolution_due(context.now);
  return resolved ? emit(std::move(ballot), *resolved) : emit(std::move(ballot));
}

Decision decide(const RuleContext& context, const CastReviewedVote& command) {
  const auto& vote = command.vote;
  auto voting = decide(context, vote);
  if (!voting) return voting;
  auto events = decide(context, See{.message = vote.council, .agent = vote.voter});
  if (events) events->insert(events->end(), voting->begin(), voting->end());
  return events;
}

std::optional<Refusal> check_voter(const History& history, const Council& council,
                                   const AgentId& voter, const std::optional<Signer>& signer,
                                   Time now) {
  if (auto refusal = check_may_vote(council, voter, now)) return refusal;
  return check_seat_key(history, council.terms.council, voter, signer);
}

Decision decide(const RuleContext& context, const Resolve& command) {
  const auto council = Council::load(context.history, command.council);
  if (!council) return no_such(command.council);
  const auto resolved = council->resolution_due(context.now);
  return resolved ? emit(*resolved) : nothing();
}

Decision decide(const CommandContext& context, const Sweep& /*command*/) {
  std::vector<Body> events;
  for (const auto& opened : context.present.all(keys::open_councils())) {
    auto decision = decide(context, Resolve{opened.council});
    if (!decision) return decision;
    events.insert(events.end(), decision->begin(), decision->end());
  }
  return events;
}

std::string statement_for(const History& history, const CouncilOpened& terms,
                          const CastVote& command, const Signer& key) {
  const auto council = Council::load(history, command.council).value_or(Council{});
  return ballot_statement(history.ledger(), terms, next_ballot(council, command), key);
}

std::optional<Signature> sign(const History& history, const CastVote& command,
                              const SecretKey& key) {
  const auto terms = history.last(keys::council(command.council));
  if (!terms) return std::nullopt;
  return sign(history, *terms, command, key);
}

Signature sign(const History& history, const CouncilOpened& terms, const CastVote& command,
               const SecretKey& key) {
  return key.sign(statement_for(history, terms, command, key.public_key()));
}

IndexChanges EventIndexer::operator()(const CouncilOpened& event) const {
  IndexChanges changes{.added = {keys::council(event.council), keys::open_council(event.council)}};
  if (const auto& change = event.change; change && event.is_review) {
    changes.added.push_back(keys::reviews_on(change->patch));
  } else if (change) {
    changes.added.push_back(keys::councils_on(change->commit));
    changes.added.push_back(keys::councils_on(change->patch));
    if (change->last_patch != change->patch)
      changes.added.push_back(keys::councils_on(change->last_patch));
  }
  for (const auto& pin : pins_of(event)) changes.added.push_back(keys::pins(pin.key));
  std::set<AgentId> names;
  for (const auto& pin : pins_of(event)) {
    if (names.insert(pin.name).second) changes.added.push_back(keys::pins(pin.name));
  }
  return changes;
}

IndexChanges EventIndexer::operator()(const BallotCast& event) const {
  return {.added = {keys::ballots(event.council, event.vote.voter)}};
}

IndexChanges EventIndexer::operator()(const CouncilResolved& event) const {
  return {.added = {keys::resolution(event.council)},
          .dropped = {keys::open_council(event.council)}};
}

Decision Redecider::redecide_proposal(const MessageSent& proposal,
                                      const CouncilOpened& terms) const {
  OpenCouncil command{.council = terms.council,
                      .fleet = terms.fleet,
                      .proposer = terms.proposer,
                      .subject = terms.subject,
                      .payload = proposal.payload,
                      .quorum = terms.quorum,
                      .voters = proposal.recipients,
                      .required_signoffs = terms.required_signoffs,
                      .deadline = terms.deadline,
                      .silence_policy = terms.silence_policy,
                      .repository = terms.repository,
                      .change = terms.change,
                      .require_authenticated = terms.require_authenticated,
                      .is_review = terms.is_review,
                      .pinned = {pins_of(terms).begin(), pins_of(terms).end()},
                      .names_repository_in_terms = terms.repository.has_value()};
  if (const auto* note = at<RepositoryNoted>(2); note != nullptr && !terms.repository)
    command.repository = note->repository;
  for (const auto& [agent, weight] : terms.voters) {
    if (weight) command.weights[agent] = *weight;
  }
  return decide(context, command);
}

Decision Redecider::operator()(const CouncilOpened& /*event*/) const { return out_of_place(); }

Decision Redecider::operator()(const BallotCast& event) const {
  CastVote command{.council = event.council,
                   .voter = event.vote.voter,
                   .approve = event.vote.approve,
                   .note = event.note,
                   .format = events.front().version};
  if (event.seal) command.signature = event.seal->signature;
  return decide(context, command);
}

Decision Redecider::operator()(const CouncilResolved& event) const {
  return decide(context, Resolve{event.council});
}

}  // namespace meshledger::mesh
