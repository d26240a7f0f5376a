#pragma once

#include <string>
#include <string_view>

#include "workers/runtimes/runtime.hpp"

/// OpenCode's events do not say which agent and model it ran, and it exits 0 on an agent that it
/// does not know. Its log, its banner and its database do say.
namespace meshledger::workers::opencode {

/// The model as `--model` must name it, where the operator reaches all through one provider.
std::string with_namespace(const Environment& environment, const std::string& model);

void hear_log(std::string_view line, Testimony& testimony);

/// Adds what the database knows, and doubts a run whose evidence does not hold together.
void weigh_evidence(const Briefing& briefing, Testimony& testimony);

}  // namespace meshledger::workers::opencode
