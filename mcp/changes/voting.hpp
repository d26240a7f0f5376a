#pragma once

#include <optional>
#include <string>

#include "approvals/policy/policy.hpp"
#include "mcp/executor/tool_executor.hpp"
#include "mesh/councils/rules.hpp"
#include "platform/git/commits.hpp"

/// What comes before and after a person's ballot, wherever it is signed. The texts hold agents'
/// own words, and are not yet safe to print.
namespace meshledger::mcp {

/// Gives `see` each line of the change's patch. Throws a std::runtime_error unless the repository
/// has exactly the patch and the tree that a ballot would sign.
void read_signed_patch(const git::Commits& commits, const Change& change,
                       const git::Commits::LineReader& see = nullptr);

/// Says why the gate would not count this voter's approval, in a clause. `policy` is the target's.
std::optional<std::string> why_not_counted(const std::optional<approvals::ApprovalPolicy>& policy,
                                           const mesh::History& history, const CouncilOpened& terms,
                                           const ApproverEnrolled& voter);
/// The same for the latest council on its commit.
std::optional<std::string> why_not_counted(const std::optional<approvals::ApprovalPolicy>& policy,
                                           const CouncilOpened& terms,
                                           const ApproverEnrolled& voter);

struct VoteOutcome {
  CouncilStatus status = CouncilStatus::open;
  /// The one that waited for the council.
  std::optional<LandingId> landing{};
  /// What the ballot has set in motion, in whole sentences. Empty if it is nothing.
  std::string sequel{};
};

/// Casts a vote that `key` has signed. A landing that waits for the council goes on, and a change
/// that is declined with a note goes back to the worker that wrote it.
Outcome<VoteOutcome> cast_signed_vote(ToolExecutor& executor, const mesh::CastVote& vote,
                                      const Signer& key);

}  // namespace meshledger::mcp
