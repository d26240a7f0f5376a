#pragma once

#include <functional>
#include <string>
#include <vector>

#include "schema/states.hpp"
#include "settings/project.hpp"
#include "workers/sandbox/command.hpp"
#include "workers/sandbox/file_view.hpp"
#include "workers/sandbox/scratch_folder.hpp"

namespace meshledger::workers {

/// Which the operator has chosen.
Sandbox sandbox_in(const Environment& environment);

/// Throws NoSandbox if it is not on PATH.
Path find_bubblewrap(const Environment& environment);
/// Throws NoSandbox, saying why, unless bubblewrap works here.
void try_bubblewrap(const Environment& environment);

/// The folders that decide what a project's commands can reach.
struct SandboxLayout {
  /// Where they run.
  Path checkout;
  /// The repository's own, which lasts from one run to the next.
  Path cache;
  /// Such as the ledger. Neither PATH nor the project's file can show any part of them.
  std::vector<Path> forbidden{};
  /// The user's checkouts, of which those can show a part, such as a Python environment.
  std::vector<Path> hidden{};
  /// What git needs, whatever the other lists say. Within the checkout they cannot be replaced.
  std::vector<Path> read_only{};
};

/// Runs one project's commands in one checkout. They share a home folder, which goes with it.
class SandboxedShell {
 public:
  /// Throws NoSandbox if there is to be one and bubblewrap is not installed.
  SandboxedShell(const Environment& user, const settings::Project& project,
                 const SandboxLayout& layout);

  Sandbox kind() const { return kind_; }

  /// Once, whatever its `retries`. Throws NoSandbox if bubblewrap fails.
  CommandEnding run(const settings::ProjectCommand& command,
                    const std::function<bool()>& is_stopped) const;

 private:
  void arrange_view(const settings::Project& project, const SandboxLayout& layout);
  Environment environment_of(const settings::ProjectCommand& command) const;

  Environment user_;
  std::vector<std::string> named_variables_;
  Path checkout_;
  Sandbox kind_;
  Path bubblewrap_;
  ScratchFolder home_;
  FileView view_;
  /// They override the user's.
  std::vector<Environment> own_variables_;
};

}  // namespace meshledger::workers
