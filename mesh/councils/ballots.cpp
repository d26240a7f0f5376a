#include "mesh/councils/ballots.hpp"

namespace meshledger::mesh {
namespace {

std::string statement_of(const Change& change) {
  return fmt::format("{} {} {} {} {}", change.commit, change.tree, change.patch.hex(),
                     change.base.value_or("none"), change.origin);
}

std::string lines_of(const Change& change) {
  return fmt::format("commit {}\ntree {}\nbase {}\npatch {}\norigin {}\n", change.commit,
                     change.tree, change.base.value_or("none"), change.patch.hex(), change.origin);
}

Digest proposal_digest(const CouncilOpened& terms) {
  return sha256({terms.subject.digest().view(), terms.payload_digest.view(), terms.proposer.str()});
}

std::optional<Refusal> check_signature(const LedgerId& ledger, const CouncilOpened& terms,
                                       const BallotCast& ballot, const Actor& actor) {
  const auto& voter = ballot.vote.voter;
  const auto& seal = ballot.seal;
  if (!actor.is_authenticated()) {
    if (!seal) return std::nullopt;
    return refuse(Refusal::bad_signature,
                  "the ballot of {} has a signature, but its sender was not authenticated", voter);
  }
  if (seal && actor.id == voter &&
      seal->key.has_signed(ballot_statement(ledger, terms, ballot, seal->key), seal->signature))
    return std::nullopt;
  return refuse(Refusal::bad_signature, "the ballot is not signed with the key of {}", voter);
}

}  // namespace

std::string ballot_statement(const LedgerId& ledger, const CouncilOpened& terms, const Vote& vote) {
  return fmt::format(
      "meshledger ballot v1\nledger {}\ncouncil {}\nproposal {}\nchange {}\nchoice {}\n"
      "sequence {}\n",
      ledger, terms.council, proposal_digest(terms).hex(),
      terms.change ? statement_of(*terms.change) : "none", vote.approve ? "approve" : "decline",
      vote.sequence);
}

std::string ballot_statement(const LedgerId& ledger, const CouncilOpened& terms,
                             const BallotCast& ballot, const Signer& key) {
  const auto& vote = ballot.vote;
  if (key.is_raw()) return ballot_statement(ledger, terms, vote);
  return fmt::format(
      "meshledger ballot v2\nchoice {}\nvoter {}\n{}ledger {}\ncouncil {}\nproposal {}\n"
      "sequence {}\nnote {}\n",
      vote.approve ? "approve" : "decline", vote.voter, terms.change ? lines_of(*terms.change) : "",
      ledger, terms.council, proposal_digest(terms).hex(), vote.sequence,
      ballot.note ? ballot.note->digest().hex() : "none");
}

std::optional<Refusal> check_voting_open(const Council& council, Time now) {
  const auto status = council.tally(now).status;
  if (status == CouncilStatus::open) return std::nullopt;
  return refuse(Refusal::voting_closed, "council {} is already {}, so the vote changes nothing",
                council.terms.council, name_of(status));
}

std::optional<Refusal> check_may_vote(const Council& council, const AgentId& voter, Time now) {
  if (council.seats(voter)) return check_voting_open(council, now);
  return refuse(Refusal::not_a_voter, "{} is not a voter of council {}", voter,
                council.terms.council);
}

std::optional<Refusal> check_ballot(const LedgerId& ledger, const Council& council,
                                    const BallotCast& ballot, const Actor& actor, Time time) {
  if (auto refusal = check_signature(ledger, council.terms, ballot, actor)) return refusal;
  // An imported ballot was accepted under another system's rules, and never counts as signed.
  if (actor.is_imported()) return std::nullopt;

  const auto& vote = ballot.vote;
  if (auto refusal = check_may_vote(council, vote.voter, time)) return refusal;
  if (vote != council.next_vote(vote.voter, vote.approve)) {
    return refuse(Refusal::not_allowed, "a ballot of {} is missing or repeated before this one",
                  vote.voter);
  }
  if (council.terms.require_authenticated && !ballot.seal) {
    return refuse(Refusal::not_allowed,
                  "council {} takes only signed ballots; an agent votes with its token, and a "
                  "person with `meshledger approve`",
                  council.terms.council);
  }
  return std::nullopt;
}

}  // namespace meshledger::mesh
