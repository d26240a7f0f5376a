#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workers/runtimes/runtime.hpp"

namespace meshledger::workers {

/// All that the operator has set for workers.
struct WorkerSettings {
  /// `program` is meshledger. Throws std::invalid_argument for a bad value.
  WorkerSettings(Environment variables, Path meshledger);

  /// What a worker that is asked for now will inherit. It holds no worker's identity.
  Environment environment;
  Path program;

  /// Enabled or not.
  std::vector<Runtime> runtimes;
  std::string default_runtime;
  /// Where a task may go when a provider refuses it, in order.
  std::vector<std::string> failover;

  std::uint32_t most_running;
  std::map<std::string, std::uint32_t> most_running_by_runtime;
  std::uint32_t depth_limit;

  /// For a fleet that has none of its own.
  std::optional<Duration> timeout;
  /// How long a worker may go without output.
  Duration longest_silence;
  Duration retry_base;
  Duration permission_timeout;

  /// Where a `cwd` may lie, besides the server's repository.
  std::vector<Path> roots;
  /// By `workspace_binding`. An empty path is the server's directory.
  std::map<std::string, Path> workspaces;

  std::uint32_t graph_concurrency;
  std::uint32_t graph_tasks;
  std::optional<Duration> graph_timeout;
  FailureMode graph_failure_mode;

  std::uint32_t wakes_per_hour;
  bool forbids_waking;
  bool escalates;

  /// Null if there is none of that id.
  const Runtime* find_runtime(std::string_view id) const;
  /// Refuses one that is unknown or not enabled.
  Outcome<const Runtime*> enabled_runtime(std::string_view id) const;

  /// What keeps a runtime from launching this agent.
  std::optional<std::string> check_allowed(const Runtime& runtime, const AgentSpawned& agent) const;

  /// A first attempt under this policy's allowance.
  AttemptQueued attempt_on(const std::string& host, const std::string& runtime,
                           const AgentId& agent, const Path& directory) const;

  /// Where an agent is to work, for a server that was started in `here`.
  Outcome<Path> directory_for(const Path& here, const std::optional<std::string>& workspace,
                              const std::optional<std::string>& cwd) const;
};

}  // namespace meshledger::workers
