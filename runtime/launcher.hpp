#pragma once

#include <optional>
#include <string>
#include <vector>

#include "eventlog/log.hpp"
#include "eventlog/reporting.hpp"
#include "mesh/decision.hpp"
#include "runtime/attempt_folder.hpp"
#include "runtime/runtime.hpp"

namespace meshledger::runtime {

/// An attempt that is ready to be recorded. It holds its lock already, so nobody who reads the
/// record can take it for lost. Unless it is launched, it leaves nothing behind.
class PreparedAttempt {
 public:
  PreparedAttempt(const Path& ledger, const AgentId& agent, Runtime runtime, const Path& directory);
  PreparedAttempt(const PreparedAttempt&) = delete;
  PreparedAttempt& operator=(const PreparedAttempt&) = delete;
  ~PreparedAttempt();

  const AttemptStarted& event() const { return event_; }

 private:
  friend class Launcher;

  Runtime runtime_;
  SecretKey secret_;
  AttemptStarted event_;
  AttemptFolder folder_;
  /// Until the supervisor has it.
  std::optional<FileLock> lock_;
};

/// Starts workers, each under a detached supervisor that records its outcome.
class Launcher {
 public:
  /// `supervisor` is the meshledger program. The first runtime is the default. `log` must outlive
  /// the launcher.
  Launcher(eventlog::Log& log, Path supervisor, std::vector<Runtime> runtimes);

  Outcome<Runtime> runtime_named(const std::optional<std::string>& id) const;

  /// For an attempt whose event is committed. If the supervisor cannot start, records the failure.
  void launch(PreparedAttempt& attempt) const;

 private:
  eventlog::Log& log_;
  Path supervisor_;
  std::vector<Runtime> runtimes_;
};

/// Records as interrupted each live attempt that has lost its supervisor. Reads come after this,
/// so if the log cannot be written it only warns.
void reconcile(eventlog::Log& log, const Warn& warn);

}  // namespace meshledger::runtime
