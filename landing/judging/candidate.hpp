#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "landing/judging/commit_writer.hpp"
#include "mesh/core/history.hpp"
#include "settings/project.hpp"

namespace meshledger::landing {

/// A change, put onto its target's tip and ready to take that tip's place.
struct Candidate {
  /// The one commit that has all of the change as it was written.
  git::CommitId source;
  git::CommitId result;
};

struct Conflict {
  git::Git::Words files;
  /// Whose work does not merge, and the commit that it does not merge with.
  std::optional<AgentId> author;
  git::CommitId other;
};

/// The target has all of the change already.
struct NothingNew {};

/// Writes the commits of one landing.
struct CandidateBuilder {
  const CommitWriter& writer;
  /// With its text.
  const mesh::Fact<LandingQueued>& terms;
  const std::vector<Contribution>& authors;
  settings::Strategy strategy{};
  bool signs_off = false;

  /// The work of several authors is merged in their order, each onto the target and those before.
  std::variant<git::CommitId, Conflict> source_for(const git::CommitId& tip) const;

  /// Commits cannot be rebased one by one if there are merges among them, if one of them conflicts
  /// though the whole does not, or under one message for all. They are squashed then.
  std::variant<Candidate, Conflict, NothingNew> build(const mesh::History& history,
                                                      const git::CommitId& tip,
                                                      const git::CommitId& source) const;

 private:
  using Originals = std::span<const CommitWriter::Original>;

  std::optional<git::CommitId> rebase(const git::CommitId& tip, Originals commits) const;
  std::string finished(const std::string& message, std::span<const Contribution> named,
                       Originals commits, const git::Git::Words& credits) const;
};

}  // namespace meshledger::landing
