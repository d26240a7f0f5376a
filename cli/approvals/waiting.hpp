#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "cli/workspace.hpp"

namespace meshledger::cli {

struct PendingVote {
  mesh::Fact<CouncilOpened> terms;
  ApproverEnrolled voter;
  /// The proposer's name, or its id if it has no name.
  std::string proposer;
  /// Another machine's ledger does not publish it.
  std::optional<Repository> repository{};
};

/// What waits for the approvers that the command acts for, oldest first.
std::vector<PendingVote> pending_votes(const CliArguments& args, const eventlog::Log& log);

/// The only one, or the one that the person at the terminal chooses. Throws if there is none, and
/// after listing them, if there are several and nobody to ask. `verb` is the command's name.
PendingVote choose_pending(const CliArguments& args, const std::vector<PendingVote>& waiting,
                           std::string_view verb);

}  // namespace meshledger::cli
