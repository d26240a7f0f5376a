#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/environment.hpp"

namespace meshledger::runtime {

/// An agent that a user has defined for a host, as the front matter of its file describes it.
struct PremadeAgent {
  Path file;
  /// The one whose folder it is in.
  std::string_view runtime;
  std::string name;
  std::string description;
  std::string mode;

  std::string stem() const { return file.stem().string(); }
};

struct PremadeAgents {
  struct Skipped {
    Path file;
    std::string reason;
  };

  /// The first file of each stem: OpenCode's before Claude Code's, and a project's before the
  /// user's.
  std::vector<PremadeAgent> agents;
  std::vector<Skipped> skipped;
};

/// For a server that was started in `directory`. With a stem, only the files of that one are read.
PremadeAgents premade_agents(const Path& directory, const Environment& environment,
                             const std::optional<std::string>& stem = std::nullopt);

}  // namespace meshledger::runtime
