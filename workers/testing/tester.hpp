#pragma once

#include <functional>
#include <optional>
#include <stdexcept>

#include "eventlog/log.hpp"
#include "platform/git/refs.hpp"
#include "settings/project.hpp"

namespace meshledger::workers {

/// The tests cannot be run, or were stopped. Nothing was recorded, and the message says why.
struct Untestable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TestOrder {
  git::CommitId commit;
  TestPurpose purpose{};
  std::optional<AgentId> agent{};
};

/// Runs one project's commands in the sandbox.
class Tester {
 public:
  struct Observer {
    /// Is asked several times a second. If it says yes, the command is ended.
    std::function<bool()> is_stopped = [] { return false; };
    std::function<void(const TestResult&)> on_result = [](const TestResult& /*result*/) {};
  };

  /// `directory` lies in the repository. `log` must outlive the tester.
  Tester(eventlog::Log& log, Path directory, Environment environment, settings::Project project);

  /// Throws Untestable, saying why, if no command could be run on this machine.
  void require_sandbox() const;

  /// Runs the setup and the tests on a clean checkout of the commit, and records the signed run.
  /// The project must have tests, and the thread must hold no Batch.
  TestsRan run(const TestOrder& order, const Observer& observer) const;

  /// Runs the setup in a worker's worktree. Nothing if the project has none.
  std::optional<TestResult> set_up_worktree(const Path& top, const Observer& observer) const;

 private:
  eventlog::Log& log_;
  Path directory_;
  Environment environment_;
  settings::Project project_;
};

}  // namespace meshledger::workers
