#pragma once

#include "approvals/sync/ledger_sync.hpp"
#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/output/style.hpp"
#include "cli/workspace.hpp"

namespace meshledger::cli {

/// What a sync of this machine's ledger did.
struct SyncReport {
  std::string remote;
  approvals::BallotIntake ballots{};
  /// Those whose pull requests it found to be merged or closed.
  std::vector<LandingId> landings{};
  /// For each ballot that was cast and each of those landings, what came of it, in whole sentences.
  std::vector<std::string> sequels{};
  approvals::Publication publication{};
};

/// Fetches, casts the ballots that reviewers have pushed, records merges, and publishes the
/// repository's evidence. It warns of each ballot that it refuses, and deletes that from the
/// remote.
SyncReport sync_ledger(const CliArguments& args, Workspace& workspace, const git::Remote& remote);

std::string describe(const Style& style, const SyncReport& report);

}  // namespace meshledger::cli
