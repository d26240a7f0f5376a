#pragma once

#include <optional>
#include <string>

#include "cli/settings.hpp"

/// What a demo that is kept goes on to, so that each view has something to show. It is as scripted,
/// and as real, as the rest.
namespace meshledger::cli::demo {

/// A goal's run, in which a task nests others, one fails, and the last waits for approval.
void run_goal(const Settings& settings, const AgentId& approver);

/// Plays a task of that goal, and returns its summary. Nothing if the prompt is of no such task.
std::optional<std::string> play_task(const std::string& prompt, const Settings& settings);

/// A team that talks, and is in the middle of a vote that closes soon. Returns one of its members.
AgentId start_team(const Settings& settings);

}  // namespace meshledger::cli::demo
