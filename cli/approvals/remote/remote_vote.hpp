#pragma once

#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/approvals/waiting.hpp"
#include "mcp/changes/record.hpp"

/// Voting in a clone, on the proposals of a ledger that is on another machine.
namespace meshledger::cli {

/// What waits in that ledger for the user's SSH keys, or for anyone if it pins none of those. Then
/// what waits in this machine's own ledger, if there is one.
std::vector<PendingVote> pending_votes(const CliArguments& args, const RemoteLedger& remote);

/// The commits and the votes of that ledger's open proposal, if `word` is the id of one.
std::optional<mcp::ChangeRecord> record_in_clone(const CliArguments& args, const std::string& word);

/// Shows the proposal, signs a ballot and pushes it. Returns false, having done nothing, if the
/// vote is for this machine's own ledger.
bool vote_in_clone(const CliArguments& args, bool approves, const std::optional<Text>& note);

}  // namespace meshledger::cli
