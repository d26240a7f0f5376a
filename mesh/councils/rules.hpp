#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mesh/core/command_context.hpp"
#include "mesh/councils/ballots.hpp"

namespace meshledger::mesh {

struct OpenCouncil {
  MessageId council;
  FleetId fleet;
  AgentId proposer;
  Text subject;
  Text payload;
  std::uint32_t quorum = 0;
  /// If absent, the fleet minus the proposer.
  std::optional<std::vector<AgentId>> voters{};
  std::map<AgentId, std::uint32_t> weights{};
  std::vector<AgentId> required_signoffs{};
  std::optional<Time> deadline{};
  SilencePolicy silence_policy{};
  std::optional<Repository> repository{};
  std::optional<Change> change{};
  bool require_authenticated = false;
  bool is_review = false;
  std::vector<ApproverEnrolled> pinned{};
  /// As in format 1. Otherwise a RepositoryNoted names it.
  bool names_repository_in_terms = false;
};

struct CastVote {
  MessageId council;
  AgentId voter;
  bool approve = false;
  std::optional<Text> note{};
  /// An authenticated voter's, from `sign`.
  std::optional<AnySignature> signature{};
  /// Of the ballot's event. In format 1 a seat belongs to whoever has the voter's name.
  std::uint32_t format = format_version;
};

/// The vote of an approver, who was shown the proposal and then signed.
struct CastReviewedVote {
  CastVote vote;
};

struct Resolve {
  MessageId council;
};

struct Sweep {};

/// The proposal goes to the voters as a question, in the same command that opens the council.
Decision decide(const RuleContext& context, const OpenCouncil& command);

/// A voter may change its vote until the council is settled or late, and may sign one that was
/// asserted in its name. The vote that decides the council also resolves it.
Decision decide(const RuleContext& context, const CastVote& command);

/// Casts the vote, and records with it that the voter has seen the proposal.
Decision decide(const RuleContext& context, const CastReviewedVote& command);

/// Refuses unless `voter` may vote now with the key of `signer`, or unsigned if there is none.
std::optional<Refusal> check_voter(const History& history, const Council& council,
                                   const AgentId& voter, const std::optional<Signer>& signer,
                                   Time now);

/// Records the status that the votes and the clock imply, if it is final.
Decision decide(const RuleContext& context, const Resolve& command);

/// Resolves every open council that can be.
Decision decide(const CommandContext& context, const Sweep& command);

/// What `key` must sign for `command` to be its voter's next ballot, on the `terms` that the voter
/// was shown. The ballot is refused if the log has others.
std::string statement_for(const History& history, const CouncilOpened& terms,
                          const CastVote& command, const Signer& key);

/// The signature that `command` needs as its voter's next ballot. Nothing for an unknown council.
std::optional<Signature> sign(const History& history, const CastVote& command,
                              const SecretKey& key);
/// The same over the `terms` that the voter was shown.
Signature sign(const History& history, const CouncilOpened& terms, const CastVote& command,
               const SecretKey& key);

}  // namespace meshledger::mesh
