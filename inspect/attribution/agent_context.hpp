#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspect/attribution/attributor.hpp"

namespace meshledger::inspect {

/// Who an agent is, and what it had been asked when it wrote a line.
struct AgentContext {
  /// `author` must be an agent.
  static AgentContext of(const mesh::History& history, const Author& author);

  AgentId agent;
  /// As in team/alice, or tester[5c1e9a7f] for a worker.
  std::string name{};
  /// Its host or its runtime, such as claude.
  std::string host{};
  std::optional<std::string> model{};
  /// What it knew lies before this.
  Position end{};
  /// The last few, newest first.
  std::vector<Text> prompts{};
};

/// As people know it, such as Claude Code.
std::string_view title_of_host(std::string_view host);

}  // namespace meshledger::inspect
