#pragma once

#include "approvals/sync/ballot_intake.hpp"
#include "approvals/sync/publication.hpp"
#include "cli/approvals/remote/upstream.hpp"
#include "cli/workspace.hpp"

namespace meshledger::cli {

/// What a sync of this machine's ledger did.
struct SyncReport {
  approvals::BallotIntake ballots{};
  /// Those whose pull requests it found to be merged or closed.
  std::vector<LandingId> landings{};
  approvals::Publication publication{};
};

/// Fetches, casts the ballots that reviewers have pushed, records merges, and publishes the
/// repository's evidence. It tells of each step as it goes. A ballot that it refuses is deleted
/// from the remote. Throws CommandRefused if the policy pins another ledger.
SyncReport sync_ledger(const CliArguments& args, Workspace& workspace, Upstream& upstream);

/// Records the pull requests that have been merged or closed, and tells of each.
std::vector<LandingId> follow_pull_requests(const CliArguments& args, Workspace& workspace);

/// Syncs if reviewers may have pushed ballots that a landing should know of. It only warns if that
/// fails.
void sync_before_landing(const CliArguments& args, Workspace& workspace);

}  // namespace meshledger::cli
