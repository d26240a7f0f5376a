#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "inspect/attribution/attributor.hpp"
#include "projections/queries/costs.hpp"

namespace meshledger::inspect {

/// The commit that some spending went into, or else why there is none.
struct Destination {
  enum class Kind : std::uint8_t { commit, no_commit, unknown };

  /// A commit's id, or a word such as `never_landed`.
  std::string key;
  std::string title;
  Kind kind = Kind::no_commit;
};

/// A checkout, and the tip of the branch that its changes land on.
struct LandedHistory {
  AttributedCheckout checkout;
  git::CommitId tip;
};

/// Nothing if this machine has no checkout of the repository.
using LandedHistoryFinder = std::function<std::optional<LandedHistory>(const Repository&)>;

/// Follows one repository's spending to the change that it paid for. The log knows what the landing
/// queue brought. Sessions' commits, and branches that were merged by hand, are found by their
/// lines.
class DestinationFinder {
 public:
  /// Without `landed` only the log is consulted. Commits from before `since` are not looked at.
  DestinationFinder(const mesh::History& history, const std::optional<LandedHistory>& landed,
                    Time since);

  Destination destination_of(const projections::CostRow& row);

 private:
  void trace_commits(const LandedHistory& landed, Time since);
  /// The first commit with lines that the agent wrote from `time` on.
  std::optional<Destination> traced_commit_of(const AgentId& agent, Time time) const;
  std::optional<Destination> queued_commit_of(const AgentId& worker);
  Destination destination_of_worker(const AgentId& worker);

  mesh::History history_;
  std::optional<CommitNotes> notes_;
  /// The commits that were read hold all that was written from then on.
  Time traced_since_ = Time::max();
  /// For each agent, its commits by the time of its last edit that is in them.
  std::map<AgentId, std::map<Time, Destination>> commits_;
};

}  // namespace meshledger::inspect
