#pragma once

#include <optional>
#include <string>

#include "mesh/councils/council.hpp"
#include "schema/refusal.hpp"

/// What makes a ballot valid. These checks need no log, so the rules, the verifier, proofs and the
/// gate all share them.
namespace meshledger::mesh {

/// The text that a raw key signs. It binds the vote to one ledger, council, proposal, proposer and
/// change, and to its place among that voter's votes. docs/reference/log-format.md specifies it.
std::string ballot_statement(const LedgerId& ledger, const CouncilOpened& terms, const Vote& vote);
/// The text that `key` signs. The ballot of an SSH key or a passkey reaches the ledger through
/// others' hands, so its text binds the voter's name and the note as well.
std::string ballot_statement(const LedgerId& ledger, const CouncilOpened& terms,
                             const BallotCast& ballot, const Signer& key);

/// Refuses once the council has ended, whether or not the log has recorded that yet.
std::optional<Refusal> check_voting_open(const Council& council, Time now);

/// Refuses unless the council lists `voter` and is still open.
std::optional<Refusal> check_may_vote(const Council& council, const AgentId& voter, Time now);

/// Refuses unless `actor` could add `ballot` to the council at `time`. An authenticated actor signs
/// its own ballot, and no other ballot has a signature. Whose key that is, the caller must
/// establish: the rules from the log, and the gate from its policy.
std::optional<Refusal> check_ballot(const LedgerId& ledger, const Council& council,
                                    const BallotCast& ballot, const Actor& actor, Time time);

}  // namespace meshledger::mesh
