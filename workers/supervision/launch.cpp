#include "workers/supervision/launch.hpp"

#include <stdexcept>

#include "platform/formats/unicode.hpp"
#include "platform/git/git.hpp"
#include "schema/limits.hpp"
#include "settings/worker_variables.hpp"
#include "workers/supervision/run.hpp"

namespace meshledger::workers {
namespace {

Path program_of(const Runtime& runtime, const Environment& environment) {
  const auto& name = runtime.command.front();
  if (auto program = environment.locate(name)) return *std::move(program);
  throw std::runtime_error{
      fmt::format("cannot start {}, as {} is {}; {}", runtime.id, name,
                  name.find('/') == std::string::npos ? "not on PATH" : "not an executable file",
                  runtime.remedy)};
}

Environment environment_of_agent(const LaunchContext& launch, const Assignment& assignment) {
  const auto& agent = launch.agent;
  auto environment = launch.environment;
  // The listener's token is the operator's.
  environment.erase({settings::http_token.name, settings::older_http_token.name,
                     settings::older_http_token.older_name(), settings::http_port.name});
  if (!settings::shares_ssh_agent.in(environment))
    environment.erase({"SSH_AUTH_SOCK", "SSH_AGENT_PID"});
  // OpenCode believes this over the directory that it is really in.
  environment.set("PWD", launch.directory.string());
  environment.set(settings::ledger.name, assignment.ledger.string());
  environment.set(settings::token.name, assignment.token);
  environment.set(variables::agent, agent.agent.str());
  environment.set(variables::fleet, agent.fleet.str());
  if (agent.access) environment.set(variables::access, std::string{name_of(*agent.access)});
  if (agent.isolation == Isolation::worktree) git::untie_from_repository(environment);
  return environment;
}

struct HostAnswer {
  bool has_succeeded = false;
  std::string output;
  std::string errors;
};

HostAnswer ask_host(const Runtime& runtime, const LaunchContext& launch,
                    const Assignment& assignment, Watch& watch,
                    std::vector<std::string> arguments) {
  const auto input = memory_file();
  const auto output = memory_file();
  const auto errors = memory_file();
  const int status = run_step({.program = program_of(runtime, launch.environment),
                               .arguments = std::move(arguments),
                               .environment = environment_of_agent(launch, assignment),
                               .directory = launch.directory,
                               .descriptors = {input.number(), output.number(), errors.number()}},
                              assignment, watch);
  return {.has_succeeded = status == 0, .output = content_of(output), .errors = content_of(errors)};
}

}  // namespace

const Runtime& runtime_for(const Assignment& assignment, const WorkerSettings& worker_settings) {
  const auto found = worker_settings.enabled_runtime(assignment.attempt.runtime);
  if (!found) throw std::runtime_error{found.refusal().message};
  const auto& runtime = **found;
  if (const auto reason = worker_settings.check_allowed(runtime, assignment.agent))
    throw std::runtime_error{*reason};
  if (assignment.attempt.turn && runtime.kind != Runtime::Kind::agent) {
    throw std::runtime_error{
        fmt::format("the runtime {} has no tools, so it cannot reply", runtime.id)};
  }
  program_of(runtime, worker_settings.environment);
  if (!std::filesystem::is_directory(assignment.attempt.directory)) {
    throw std::runtime_error{
        fmt::format("its directory {} does not exist", assignment.attempt.directory)};
  }
  return runtime;
}

LaunchContext launch_context_for(const Assignment& assignment,
                                 const WorkerSettings& worker_settings, Path directory) {
  return {.agent = assignment.agent,
          .folder = assignment.folder,
          .directory = std::move(directory),
          .environment = worker_settings.environment,
          .server = {worker_settings.program.string(), "mcp", "--ledger",
                     assignment.ledger.string(), "--attempt", assignment.attempt.attempt.str()}};
}

std::optional<std::string> precheck(const Runtime& runtime, const LaunchContext& launch,
                                    const Assignment& assignment, Watch& watch) {
  const auto arguments = runtime.precheck(launch);
  if (arguments.empty()) return std::nullopt;
  const auto answer = ask_host(runtime, launch, assignment, watch, arguments);
  if (answer.has_succeeded) return std::nullopt;
  return without_credentials(start_of(answer.errors + answer.output, limits::remark_bytes));
}

HostQuery query_for(const Runtime& runtime, const LaunchContext& launch,
                    const Assignment& assignment, Watch& watch) {
  return [&](std::vector<std::string> arguments) {
    auto answer = ask_host(runtime, launch, assignment, watch, std::move(arguments));
    return answer.has_succeeded ? std::optional{std::move(answer.output)} : std::nullopt;
  };
}

Invocation invocation_of(const Runtime& runtime, const LaunchContext& launch,
                         const Assignment& assignment) {
  Invocation worker{.program = program_of(runtime, launch.environment),
                    .arguments = {runtime.command.begin() + 1, runtime.command.end()},
                    .directory = launch.directory};
  auto& environment = worker.environment;
  if (runtime.kind == Runtime::Kind::agent) environment = environment_of_agent(launch, assignment);
  if (runtime.kind == Runtime::Kind::text) {
    environment = launch.environment.only(
        {"HOME", "USER", "USERPROFILE", "USERNAME", "HOMEDRIVE", "HOMEPATH", "PATH", "Path"});
  } else {
    environment.set(variables::result_path, launch.folder.result().string());
  }
  environment.set(variables::attempt, assignment.folder.path.string());
  // A MeshFleet server that the worker's host starts then leaves recovery to its parent.
  environment.set(settings::is_child.name, "1");
  if (runtime.prepare != nullptr) runtime.prepare(launch, worker);
  return worker;
}

}  // namespace meshledger::workers
