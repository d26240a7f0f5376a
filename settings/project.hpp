#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/crypto/digest.hpp"
#include "platform/formats/time.hpp"
#include "schema/events/budget.hpp"
#include "schema/limits.hpp"

namespace meshledger::settings {

/// How a change enters its target's history.
enum class Strategy : std::uint8_t { squash, rebase, merge };

/// A test, or the setup.
struct ProjectCommand {
  std::string name;
  /// For a shell.
  std::string run;
  Duration timeout = limits::usual_test_timeout;
  bool has_network = false;
  std::uint32_t retries = 0;
  /// The variables that it may have, besides the project's.
  std::vector<std::string> env{};
};

/// Which parts of agents' work the ledger records. docs/guides/sessions.md says what each holds.
struct Recording {
  /// Without this, no other part is recorded.
  bool sessions = true;
  bool prompts = true;
  bool commands = true;
  bool edits = true;
  bool usage = true;

  static Recording none() {
    return {.sessions = false, .prompts = false, .commands = false, .edits = false, .usage = false};
  }
};

/// How a repository is tested and landed on. docs/guides/testing.md specifies the file.
struct Project {
  static constexpr std::string_view path = ".meshledger/project.yaml";

  std::optional<std::string> target{};
  std::optional<ProjectCommand> setup{};
  /// In the file's order.
  std::vector<ProjectCommand> tests{};
  /// The variables that every command may have, and the paths that every command may read.
  std::vector<std::string> env{};
  std::vector<std::string> read{};
  std::uint32_t max_revisions = 2;
  std::optional<Strategy> strategy{};
  bool signs_off = false;
  Recording recording{};
  /// How often mail may wake a session between two prompts of its user.
  std::uint32_t max_wakes = 5;
  /// What all of the repository's workers may spend in a day.
  Budget daily_budget{};

  /// Throws std::invalid_argument, with the line and the cause. An unknown key is an error.
  static Project parse(const std::string& yaml);

  /// Of all that decides what running the command proves, which includes the setup.
  Digest digest_of(const ProjectCommand& command) const;
};

}  // namespace meshledger::settings
