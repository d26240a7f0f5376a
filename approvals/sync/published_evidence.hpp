#pragma once

#include <map>
#include <set>

#include "approvals/checkpoints/witness.hpp"
#include "approvals/gate/evidence_source.hpp"

namespace meshledger::approvals {

/// What a clone has fetched of a ledger on another machine: the proofs that the ledger's key
/// signed, within the history that the clone has witnessed. It reads a proof when that is first
/// asked about. Whatever it passes over gets a warning.
class PublishedEvidence final : public EvidenceSource {
 public:
  /// `store` and `witness` must outlive this object.
  PublishedEvidence(const git::RefStore& store, const Witness& witness, VerifierKey key, Time now,
                    Warn warn);

  /// The latest council on each commit that the ledger has put up for a vote, oldest first, with
  /// the ballots that wait to be synced. Those are for voters to see. The gate does not count them,
  /// since only the ledger can say when a ballot was cast, and that no other came before it.
  std::vector<CouncilEvidence> proposals() const;

  LedgerId ledger() const override { return key_.ledger(); }
  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;
  std::vector<CouncilEvidence> reviews_on(const Digest& patch) const override;
  TestRuns test_runs_on(std::string_view tree) const override;
  LandingMoves landings_at(std::string_view commit) const override;

 private:
  /// Adds the proofs that these lists name, and returns all that have been added so far.
  const ProofEvidenceSource& with(const std::vector<std::string>& lists) const;
  /// As OBJECT:PATH. It leaves out those that it has returned before.
  git::Git::Words proofs_named_in(const std::vector<std::string>& lists) const;
  std::optional<Proven> check(const std::string& name,
                              const std::optional<std::string>& text) const;
  void add_pushed_ballots(std::map<MessageId, CouncilEvidence>& councils) const;

  const git::RefStore& store_;
  const Witness& witness_;
  VerifierKey key_;
  Time now_;
  Warn warn_;
  std::set<std::string> tips_;

  mutable std::set<std::string> names_read_;
  mutable std::set<MessageId> councils_read_;
  mutable ProofEvidenceSource proofs_;
};

}  // namespace meshledger::approvals
