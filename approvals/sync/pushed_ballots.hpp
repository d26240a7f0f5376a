#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "approvals/proofs/council_evidence.hpp"
#include "approvals/sync/refs.hpp"
#include "platform/git/ref_store.hpp"
#include "platform/os/reporting.hpp"

/// Ballots that travel as refs, from a reviewer's clone to the ledger. Anyone who can push may have
/// written one, so only its signature counts.
namespace meshledger::approvals {

/// A text that some SSH key has signed. It may be any key, and the text may be about anything.
struct PushedBallot {
  /// As the remote names it.
  std::string ref;
  std::string statement;
  Seal seal;
  /// What the statement says, with the note and the seal.
  BallotCast ballot;

  /// Refuses unless the files are a ballot's, and its signature is valid.
  static Outcome<PushedBallot> of(std::string ref, const git::RefStore::Files& files);

  /// Refuses unless the council pins its key, and it was signed for just these terms. Returns the
  /// pin.
  Outcome<ApproverEnrolled> check_terms(const LedgerId& ledger, const CouncilOpened& terms) const;
  /// The same, and the council must be able to take it now.
  Outcome<ApproverEnrolled> check(const LedgerId& ledger, const mesh::Council& council,
                                  Time now) const;
};

struct RefusedBallot {
  std::string ref;
  /// A clause.
  std::string reason;
};

/// Names the first few, and counts the rest.
void warn_of(std::span<const RefusedBallot> refused, const Warn& warn);

struct PushedBallots {
  /// In the order in which they are to be cast. Those that leave their vote open come first, so
  /// that they are not too late. Then come the declines, so that no approval ends a vote before an
  /// objection is heard.
  std::vector<PushedBallot> genuine;
  std::vector<RefusedBallot> refused;

  using FindCouncil = std::function<std::optional<mesh::Council>(const MessageId&)>;

  /// Those of the last fetch. It keeps one copy of each that passes `check_terms`, so no amount of
  /// junk crowds a ballot out.
  static PushedBallots in(const git::RefStore& store, const LedgerId& ledger,
                          const FindCouncil& find_council, Time now);
};

/// Writes the ballot as a commit, and returns that with the remote's ref for it. No two ballots
/// share a ref, so reviewers never have to wait for each other.
std::pair<std::string, git::CommitId> write_ballot(const git::RefStore& store,
                                                   const LedgerId& ledger,
                                                   const std::string& statement,
                                                   const AnySignature& signature,
                                                   const std::optional<Text>& note);

/// Adds the ballot to the evidence of an open council, and the result if it decides the vote, as
/// the ledger would if it synced `now`.
std::optional<Refusal> add_ballot(CouncilEvidence& evidence, const LedgerId& ledger,
                                  const PushedBallot& pushed, Time now);

}  // namespace meshledger::approvals
