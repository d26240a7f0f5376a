#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/os/environment.hpp"

namespace meshledger::workers {

/// An agent that a user has defined for a host, as the front matter of its file describes it.
struct AgentDefinition {
  /// Its file's name, without `.md`.
  std::string stem;
  /// The one whose folder it is in.
  std::string_view runtime;
  std::string name;
  std::string description;
  std::string mode;
};

struct AgentDefinitions {
  /// The first file of each stem: OpenCode's before Claude Code's, and a project's before the
  /// user's.
  std::vector<AgentDefinition> agents;
  /// What could not be read, and why.
  std::map<Path, std::string> skipped;
};

/// For a server that was started in `directory`.
AgentDefinitions agent_definitions(const Path& directory, const Environment& environment);

/// Looks first in the folders of `runtime`.
std::optional<AgentDefinition> find_agent_definition(const Path& directory,
                                                     const Environment& environment,
                                                     const std::string& stem,
                                                     std::string_view runtime);

}  // namespace meshledger::workers
