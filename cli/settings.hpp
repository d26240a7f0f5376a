#pragma once

#include <optional>
#include <string>

#include "mcp/executor/keyring.hpp"
#include "platform/os/environment.hpp"
#include "schema/ids.hpp"
#include "workers/sessions/host_process.hpp"

namespace meshledger::cli {

/// What the program starts from. settings/settings.hpp has all that `environment` may set.
struct Settings {
  Environment environment;
  /// Absent only if nothing names one, and there is no home folder.
  std::optional<Path> named_ledger;
  std::optional<std::string> token;
  /// This program.
  Path program;
  /// Set in an MCP server, which acts for the sessions of the host that started it.
  std::optional<workers::HostProcess> host{};

  /// Throws if there is none.
  const Path& ledger() const;

  /// Where it is when no variable but HOME is set.
  std::optional<Path> usual_ledger() const;

  /// Who this process is. Throws for a MESHLEDGER_AGENT that is no address.
  mcp::Keyring::Sources identity() const;
  /// The recorded session whose shell has started this process.
  std::optional<SessionId> session() const;
  /// Why this process runs as an agent, in a clause. Nothing if it runs as the operator.
  std::optional<std::string> why_an_agent() const;
  /// Whether an agent, and not the operator, may have set this environment.
  bool is_agents() const;
  /// Throws if this process runs as an agent, whose shell must not be able to do `action`.
  void require_operator(std::string_view action) const;
  /// The folder of the keys that sign checkpoints and ballots. Throws if nothing names one.
  Path keys() const;

  /// The settings of a running attempt's worker, whatever its host has done to the environment.
  Settings as_worker(const AttemptId& attempt) const;
};

/// The settings that tools are served under. For the audit profile those are of an empty ledger,
/// which lasts as long as this, and of nobody: so not even a fault could reach the user's own.
class AuditSandbox {
 public:
  explicit AuditSandbox(Settings args);

  const Settings& settings() const { return settings_; }
  bool is_in_effect() const { return folder_.has_value(); }

 private:
  Settings settings_;
  std::optional<TemporaryFolder> folder_;
};

/// `ledger` is the value of `--ledger`, which outranks the variables.
Settings read_settings(const std::optional<std::string>& ledger);

}  // namespace meshledger::cli
