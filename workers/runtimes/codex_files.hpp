#pragma once

#include "workers/runtimes/runtime.hpp"

/// Codex's events name no model, give the usage only at the end, and leave out subagents. The files
/// of its sessions have all three, as each request ends.
namespace meshledger::workers::codex {

UsagePoll follow_session_files(const LaunchContext& launch);

std::optional<std::string> configured_model(const Environment& environment);

}  // namespace meshledger::workers::codex
