#pragma once

#include <string_view>
#include <vector>

#include "approvals/proofs/council_evidence.hpp"

namespace meshledger::approvals {

/// A council on a change.
struct ChangeCouncil {
  MessageId council;
  Position position;
  Time opened_at;
  Change change;
};

/// Where the gate looks for councils.
class CouncilSource {
 public:
  CouncilSource() = default;
  CouncilSource(const CouncilSource&) = delete;
  CouncilSource& operator=(const CouncilSource&) = delete;
  virtual ~CouncilSource() = default;

  virtual std::vector<ChangeCouncil> on_commit(std::string_view commit) const = 0;
  /// The councils whose change has this patch, as a whole or in its last commit.
  virtual std::vector<ChangeCouncil> on_patch(const Digest& patch) const = 0;
  virtual Outcome<CouncilEvidence> council_evidence_of(
      const ChangeCouncil& change_council) const = 0;
};

class LogCouncilSource final : public CouncilSource {
 public:
  /// `log` must outlive this object.
  explicit LogCouncilSource(const eventlog::Snapshot& log) : log_{log} {}

  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;

 private:
  std::vector<ChangeCouncil> under(const mesh::Key<CouncilOpened>& key) const;

  const eventlog::Snapshot& log_;
};

/// The councils in valid proofs from one ledger.
class ProofCouncilSource final : public CouncilSource {
 public:
  void add(CouncilEvidence evidence) { evidence_.push_back(std::move(evidence)); }

  std::vector<ChangeCouncil> on_commit(std::string_view commit) const override;
  std::vector<ChangeCouncil> on_patch(const Digest& patch) const override;
  /// If a council has several proofs, this prefers one that shows the council's result.
  Outcome<CouncilEvidence> council_evidence_of(const ChangeCouncil& change_council) const override;

 private:
  std::vector<ChangeCouncil> where(const auto& matches) const;

  std::vector<CouncilEvidence> evidence_;
};

}  // namespace meshledger::approvals
