#pragma once

#include <string_view>
#include <vector>

#include "approvals/proofs/dossier.hpp"

namespace meshledger::approvals {

/// A council on a change.
struct Motion {
  MessageId council;
  Position position;
  Time opened_at;
  Change change;
};

/// Where the gate looks for councils.
class Archive {
 public:
  Archive() = default;
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  virtual ~Archive() = default;

  virtual std::vector<Motion> on_commit(std::string_view commit) const = 0;
  /// Those whose change has this patch, as a whole or in its last commit.
  virtual std::vector<Motion> on_patch(const Digest& patch) const = 0;
  virtual Outcome<Dossier> dossier_of(const Motion& motion) const = 0;
};

class LogArchive final : public Archive {
 public:
  /// `log` must outlive the archive.
  explicit LogArchive(const eventlog::Snapshot& log) : log_{log} {}

  std::vector<Motion> on_commit(std::string_view commit) const override;
  std::vector<Motion> on_patch(const Digest& patch) const override;
  Outcome<Dossier> dossier_of(const Motion& motion) const override;

 private:
  std::vector<Motion> under(const mesh::Key<CouncilOpened>& key) const;

  const eventlog::Snapshot& log_;
};

/// Dossiers of one ledger, from proofs that hold.
class ProofArchive final : public Archive {
 public:
  void add(Dossier dossier) { dossiers_.push_back(std::move(dossier)); }

  std::vector<Motion> on_commit(std::string_view commit) const override;
  std::vector<Motion> on_patch(const Digest& patch) const override;
  /// Of several proofs of one council, the one that shows its end.
  Outcome<Dossier> dossier_of(const Motion& motion) const override;

 private:
  std::vector<Motion> where(const auto& matches) const;

  std::vector<Dossier> dossiers_;
};

}  // namespace meshledger::approvals
