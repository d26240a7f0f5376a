#pragma once

#include <functional>
#include <string_view>

#include "approvals/gate/views.hpp"
#include "inspect/attribution/attributor.hpp"
#include "platform/os/reporting.hpp"

/// Who wrote the lines of many commits.
namespace meshledger::inspect {

/// Leaves out the commits from before anything was recorded, whose share nobody knows.
approvals::AgentShares agent_shares_of(Attributor& attributor, const git::CommitIds& commits,
                                       const Progress& progress);

/// Writes a record of Agent Trace 0.1 (https://agent-trace.dev) on a line of its own, oldest first,
/// for each of HEAD's commits in which an agent wrote a line. It holds no prompts.
void write_agent_trace(Attributor& attributor, std::string_view release,
                       const std::function<void(std::string_view)>& sink, const Progress& progress);

}  // namespace meshledger::inspect
