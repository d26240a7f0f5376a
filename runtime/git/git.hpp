#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/process.hpp"

namespace meshledger::runtime {

/// Runs git in one directory, with none of the repository's hooks, nothing left running, and paths
/// and patches spelled as they are by default.
class Git {
 public:
  using Words = std::vector<std::string>;

  /// Sees a program to its end, and returns its wait(2) status.
  using Runner = std::function<int(const Invocation&)>;

  /// Throws if git is not on the environment's PATH.
  Git(Path directory, Environment environment, Runner run);

  /// Returns the standard output, less a final newline. Throws with git's own words if it fails.
  std::string operator()(const Words& arguments) const;
  /// The same for a long output: a file of all of it, to be read from its start.
  Descriptor output_of(const Words& arguments) const;
  /// For a question that git answers no to by failing.
  std::optional<std::string> ask(const Words& arguments) const;
  /// For a command with -z.
  Words paths(const Words& arguments) const;

  void use_index(const Path& file) { environment_.set("GIT_INDEX_FILE", file.string()); }

  Git in(Path directory) const { return {std::move(directory), environment_, run_}; }

 private:
  Path directory_;
  Environment environment_;
  Path program_;
  Runner run_;
};

/// Drops the variables with which a hook, say, would tie git to another worktree.
void untie_from_repository(Environment& environment);

}  // namespace meshledger::runtime
