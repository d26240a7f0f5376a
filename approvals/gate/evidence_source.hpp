#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "approvals/policy/checks.hpp"
#include "approvals/proofs/proof.hpp"

namespace meshledger::approvals {

/// A council on a change.
struct ChangeCouncil {
  MessageId council;
  Position position;
  Time opened_at;
  Change change;
};

using LandingMoves = std::vector<mesh::Fact<LandingMoved>>;

/// Where the gate looks for councils, and for all other evidence. Each list is oldest first.
class EvidenceSource {
 public:
  EvidenceSource() = default;
  EvidenceSource(const EvidenceSource&) = delete;
  EvidenceSource& operator=(const EvidenceSource&) = delete;
  virtual ~EvidenceSource() = default;

  virtual LedgerId ledger() const = 0;

  /// This and the next leave out reviewers' councils.
  virtual std::vector<ChangeCouncil> on_commit(std::string_view commit) const = 0;
  /// The councils whose change has this patch, as a whole or in its last commit.
  virtual std::vector<ChangeCouncil> on_patch(const Digest& patch) const = 0;
  virtual Outcome<CouncilEvidence> council_evidence_of(
      const ChangeCouncil& change_council) const = 0;

  /// The reviewers' councils on exactly this patch, less any whose evidence is false.
  virtual std::vector<CouncilEvidence> reviews_on(const Digest& patch) const = 0;
  /// Their seals have yet to be checked.
  virtual TestRuns test_runs_on(std::string_view tree) const = 0;
  /// The moves to `moving` and to `landed` whose result is this commit.
  virtual LandingMoves landings_at(std::string_view commit) const = 0;
};

class LogEvidenceSource final : public EvidenceSource {
 public:
  /// `log` must outlive this object.
  explicit LogEvidenceSource(const eventlog::Snapshot& log) : log_{log} {}

  LedgerId ledger() const override { return mesh::History{log_}.ledger(); }
  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;
  std::vector<CouncilEvidence> reviews_on(const Digest& patch) const override;
  TestRuns test_runs_on(std::string_view tree) const override;
  LandingMoves landings_at(std::string_view commit) const override;

 private:
  std::vector<ChangeCouncil> under(const mesh::Key<CouncilOpened>& key) const;

  const eventlog::Snapshot& log_;
};

/// The evidence in valid proofs from one ledger.
class ProofEvidenceSource final : public EvidenceSource {
 public:
  void add(const Proven& proven);

  LedgerId ledger() const override { return ledger_; }
  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  /// If a council has several proofs, this prefers one that shows the council's result.
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;
  std::vector<CouncilEvidence> reviews_on(const Digest& patch) const override;
  TestRuns test_runs_on(std::string_view tree) const override;
  LandingMoves landings_at(std::string_view commit) const override;

 private:
  std::vector<ChangeCouncil> where(const auto& matches) const;

  LedgerId ledger_;
  std::vector<CouncilEvidence> evidence_;
  /// By position, since several proofs may have the same ones.
  std::map<Position, CouncilEvidence> reviews_;
  std::map<Position, mesh::Fact<TestsRan>> test_runs_;
  std::map<Position, mesh::Fact<LandingMoved>> landings_;
};

}  // namespace meshledger::approvals
