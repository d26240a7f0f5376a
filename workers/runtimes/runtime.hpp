#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/fleets/models.hpp"
#include "platform/os/process.hpp"
#include "schema/limits.hpp"
#include "settings/settings.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/output/worker_output.hpp"
#include "workers/runtimes/dialog.hpp"

namespace meshledger::workers {

/// The name under which a worker's host knows this server, and so the prefix of its tools.
inline constexpr std::string_view server_name = "meshledger";

/// How long a host is told to wait for one of its tools. `run_tests` or a nested `goal_mesh` lasts
/// for as long as the supervisor lets it, where OpenCode by itself would give up after a minute.
inline constexpr Duration tool_timeout = limits::longest_timeout;

/// What an adapter is told of the attempt.
struct LaunchContext {
  const AgentSpawned& agent;
  const AttemptFolder& folder;
  /// Where the worker works.
  Path directory;
  /// That of whoever asked for the attempt.
  const Environment& environment;
  /// The command of this server as the worker. It needs no environment, and holds no secret.
  std::vector<std::string> server;
  /// The host's session in which a revision goes on.
  std::optional<std::string> session{};
  /// What that session's earlier attempts used, for a host that reports running totals.
  UsageByModel earlier_usage{};
  /// The least that is left of any budget that the attempt draws on.
  Budget budget_left{};
};

/// Adds the requests that a host has recorded in its own files since the last call.
using UsagePoll = std::function<void(WorkerOutput&)>;

/// Runs the host's program with these arguments, and gives its output if it succeeds.
using HostQuery = std::function<std::optional<std::string>(std::vector<std::string> arguments)>;

/// A kind of worker. Its program gets the prompt on standard input, and answers on standard
/// output. A tool call picks one by id, and never gives a program.
///
/// Each file in workers/adapters/ makes one, in a function that has the file's name.
struct Runtime {
  enum class Kind : std::uint8_t {
    /// Works in a directory, gets the server and a token, and writes a result file.
    agent,
    /// Only turns text into text, and prints its result.
    text,
    /// Gets the bare task, and writes a result file.
    demo,
  };

  /// In what form it takes a `model`.
  enum class Models : std::uint8_t { none, with_provider, with_or_without_provider };

  std::string id;
  Kind kind = Kind::agent;
  /// The program and its first arguments. Empty until the operator enables the runtime.
  std::vector<std::string> command{};
  /// What to install or set when it is not enabled, or its program is missing.
  std::string remedy{};

  Models models = Models::none;
  bool takes_agent = false;
  bool enforces_access = false;
  /// Its host can go on with `LaunchContext::session`.
  bool resumes = false;
  /// MeshFleet's callers may give it a `workspace_binding` that no setting names.
  bool ignores_unknown_workspace = false;
  /// Its host's own settings can put the result file out of reach, so the answer may hold it.
  bool may_put_result_in_answer = false;
  /// Output that is no message of that protocol, or a flood of it, fails the attempt.
  bool speaks_acp = false;
  /// What its host tells after each turn of its model. Only that can be held to a budget.
  bool reports_tokens = false;
  bool reports_cost = false;

  /// Arguments with which its program must first exit 0, or none.
  std::vector<std::string> (*precheck)(const LaunchContext&) = [](const LaunchContext& /*launch*/) {
    return std::vector<std::string>{};
  };
  /// The model that its host's settings choose, if they can be read.
  std::optional<std::string> (*usual_model)(const Environment&) = nullptr;
  /// For a host that reports the cost of some models only: the model that it is about to use, if it
  /// surely has no price for that.
  std::optional<std::string> (*unpriced_model)(const LaunchContext&, const HostQuery&) = nullptr;
  /// Adds its arguments, and changes the environment.
  void (*prepare)(const LaunchContext&, Invocation&) = nullptr;
  /// If this gives a dialog, the prompt is not put on standard input, since the dialog sends it.
  std::unique_ptr<Dialog> (*open_dialog)(const LaunchContext&, const std::string& prompt,
                                         const PermissionAsker&) = nullptr;
  /// For a host that leaves usage out of its stream.
  UsagePoll (*usage_poll)(const LaunchContext&) = nullptr;
  /// Is given each JSON object on standard output. Returns whether it is an event of the host's.
  bool (*parse_event)(const Json&, WorkerOutput&) = nullptr;
  /// Is given each line on standard error.
  void (*parse_log)(std::string_view, WorkerOutput&) =
      [](std::string_view line, WorkerOutput& worker_output) { worker_output.remark(line); };
  /// Gathers what the host left elsewhere, once it has ended.
  void (*conclude)(const LaunchContext&, WorkerOutput&) = nullptr;
  bool (*is_model)(std::string_view requested, std::string_view observed) = mesh::is_same_model;

  /// What `agent` asks for that this runtime cannot do.
  std::optional<std::string> check_allowed(const AgentSpawned& agent) const;
};

/// A runtime whose program the operator names, with a version. The worker gets little of the
/// environment: what `prepare` adds, and enough to find its own settings.
Runtime text_runtime(std::string id, const Environment& environment,
                     const settings::Setting<std::string>& command,
                     const settings::Setting<std::string>& version,
                     void (*prepare)(const LaunchContext&, Invocation&));

}  // namespace meshledger::workers
