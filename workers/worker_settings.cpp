#include "workers/worker_settings.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "platform/git/repository.hpp"
#include "settings/prices.hpp"
#include "settings/settings.hpp"
#include "settings/worker_variables.hpp"
#include "workers/acp/protocol.hpp"
#include "workers/adapters.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/sessions/session_folder.hpp"

namespace meshledger::workers {
namespace {

namespace fs = std::filesystem;

std::vector<Runtime> runtimes_in(const Environment& environment, const Path& program) {
  std::vector<Runtime> runtimes;
  runtimes.reserve(adapters::all.size());
  for (const auto& adapter : adapters::all) runtimes.push_back(adapter(environment, program));
  for (const auto& [name, agent] : settings::acp_agents.in(environment)) {
    auto runtime = acp::runtime_for(name, agent);
    if (std::ranges::count(runtimes, runtime.id, &Runtime::id) == 0)
      runtimes.push_back(std::move(runtime));
  }
  return runtimes;
}

/// Only the operator turns the sandbox off, shares the SSH agent or sets prices. A worker has the
/// settings that its supervisor has, whatever it exports itself, and so have the workers that it
/// starts.
void restore_operator_settings(Environment& environment) {
  using namespace variables;
  if (environment.only({settings::token.name, attempt, agent}).entries().empty()) return;
  const std::initializer_list<std::string> names{settings::uses_sandbox.name,
                                                 settings::shares_ssh_agent.name};
  environment.erase(names);
  const Path marked = environment.find(attempt).value_or("");
  const AttemptFolder folder{marked.parent_path().parent_path(), AttemptId{marked.filename()}};
  if (marked.empty() || !fs::exists(folder.environment())) return;
  const auto supervisors = folder.read_environment();
  for (const auto& name : names) {
    if (const auto value = supervisors.find(name)) environment.set(name, *value);
  }
  environment.set(settings::prices.name, settings::PriceTable::file_in(supervisors).string());
}

Environment inherited_commits_of(Environment environment) {
  using namespace variables;
  restore_operator_settings(environment);
  environment.erase({settings::token.name, settings::address.name, settings::mailbox.name, attempt,
                     agent, fleet, variables::access, result_path});
  leave_session(environment);
  // A worker may start in another directory.
  if (const auto file =
          settings::Setting{settings::taxonomy, settings::forms::file_of_json}.in(environment))
    environment.set(settings::taxonomy.name_in(environment), file->string());
  for (const auto& setting : {settings::a2a_file, settings::mail_root, settings::prices}) {
    if (const auto path = setting.find(environment)) environment.set(setting.name, path->string());
  }
  return environment;
}

std::string ids_of(const std::vector<Runtime>& runtimes, const auto& is_wanted) {
  std::vector<std::string_view> ids;
  for (const auto& runtime : runtimes) {
    if (is_wanted(runtime)) ids.push_back(runtime.id);
  }
  return fmt::to_string(fmt::join(ids, ", "));
}

void check_runtimes_named_in(const WorkerSettings& worker_settings) {
  const auto& environment = worker_settings.environment;
  const auto all =
      ids_of(worker_settings.runtimes, [](const Runtime& /*runtime*/) { return true; });
  const auto is_agent = [](const Runtime& runtime) { return runtime.kind == Runtime::Kind::agent; };

  if (worker_settings.find_runtime(worker_settings.default_runtime) == nullptr)
    settings::default_runtime.reject(environment, "one of " + all);
  for (const auto& id : worker_settings.failover) {
    const auto* runtime = worker_settings.find_runtime(id);
    if (runtime == nullptr || !is_agent(*runtime))
      settings::failover.reject(environment,
                                "a list from " + ids_of(worker_settings.runtimes, is_agent));
  }
  for (const auto& [id, share] : worker_settings.most_running_by_runtime) {
    if (worker_settings.find_runtime(id) == nullptr)
      settings::most_running_by_runtime.reject(environment, "a list of runtimes from " + all);
  }
}

}  // namespace

WorkerSettings::WorkerSettings(Environment variables, Path meshledger)
    : environment{inherited_commits_of(std::move(variables))},
      program{std::move(meshledger)},
      runtimes{runtimes_in(environment, program)},
      default_runtime{settings::default_runtime.in(environment)},
      failover{settings::failover.in(environment)},
      most_running{settings::most_running.in(environment)},
      most_running_by_runtime{settings::most_running_by_runtime.in(environment)},
      depth_limit{settings::depth_limit.in(environment)},
      timeout{settings::timeout.find(environment)},
      longest_silence{settings::longest_silence.in(environment)},
      retry_base{settings::retry_base.in(environment)},
      permission_timeout{settings::permission_timeout.in(environment)},
      roots{settings::roots.in(environment)},
      workspaces{settings::workspaces.in(environment)},
      graph_concurrency{settings::graph_concurrency.in(environment)},
      graph_tasks{settings::graph_tasks.in(environment)},
      graph_timeout{settings::graph_timeout.find(environment)},
      graph_failure_mode{settings::graph_failure_mode.in(environment)},
      wakes_per_hour{settings::wakes_per_hour.in(environment)},
      forbids_waking{settings::forbids_waking.in(environment)},
      escalates{settings::escalates.in(environment)} {
  workspaces.merge(settings::meshfleet_workspaces.in(environment));
  check_runtimes_named_in(*this);
  std::ignore = settings::uses_sandbox.in(environment);
  std::ignore = settings::shares_ssh_agent.in(environment);
}

const Runtime* WorkerSettings::find_runtime(std::string_view id) const {
  const auto found = std::ranges::find(runtimes, id, &Runtime::id);
  return found == runtimes.end() ? nullptr : &*found;
}

Outcome<const Runtime*> WorkerSettings::enabled_runtime(std::string_view id) const {
  const auto is_enabled = [](const Runtime& runtime) { return !runtime.command.empty(); };
  const auto* runtime = find_runtime(id);
  if (runtime == nullptr) {
    return refuse(
        Refusal::unknown_runtime, "'runtime' {} is not registered; {}use one of: {}", id,
        id.starts_with("acp:") ? "the operator must name it in MESHLEDGER_ACP_AGENTS, or " : "",
        ids_of(runtimes, is_enabled));
  }
  if (!is_enabled(*runtime)) {
    return refuse(Refusal::unknown_runtime, "'runtime' {} is not registered; the operator must {}",
                  id, runtime->remedy);
  }
  return runtime;
}

std::optional<std::string> WorkerSettings::check_allowed(const Runtime& runtime,
                                                         const AgentSpawned& agent) const {
  if (auto reason = runtime.check_allowed(agent)) return reason;
  const auto& binding = agent.workspace_binding;
  if (!binding || workspaces.contains(*binding) || runtime.ignores_unknown_workspace)
    return std::nullopt;
  return fmt::format("'workspace_binding' {} is not one that MESHLEDGER_WORKSPACES names",
                     *binding);
}

AttemptQueued WorkerSettings::attempt_on(const std::string& host, const std::string& runtime,
                                         const AgentId& agent, const Path& directory) const {
  const auto share = most_running_by_runtime.find(runtime);
  return {.attempt = AttemptId::fresh(),
          .agent = agent,
          .runtime = runtime,
          .host = host,
          .directory = directory.string(),
          .allowance = {.overall = most_running,
                        .per_runtime =
                            share == most_running_by_runtime.end() ? most_running : share->second}};
}

Outcome<Path> WorkerSettings::directory_for(const Path& here,
                                            const std::optional<std::string>& workspace,
                                            const std::optional<std::string>& cwd) const {
  const auto named = workspace ? workspaces.find(*workspace) : workspaces.end();
  const auto base = named == workspaces.end() || named->second.empty() ? here : named->second;
  if (!cwd) return base;

  std::error_code error;
  auto directory = fs::canonical(base / environment.expand_home(*cwd), error);
  if (error || !fs::is_directory(directory)) {
    return refuse(Refusal::invalid_argument, "'cwd' {} is not a directory", *cwd);
  }
  const auto holds_it = [&](const Path& root) { return is_within(directory, root); };
  const auto repository = git::git_folder_of(here);
  if (holds_it(base) || holds_it(git::top_of(here).value_or(here)) ||
      std::ranges::any_of(roots, holds_it) ||
      (repository && repository == git::git_folder_of(directory))) {
    return directory;
  }
  return refuse(
      Refusal::not_allowed,
      "'cwd' {} is outside the server's repository, and outside every folder in MESHLEDGER_ROOTS",
      directory.string());
}

}  // namespace meshledger::workers
