#include "runtime/policy.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include "runtime/adapters.hpp"
#include "runtime/git/repository.hpp"
#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// As many as MeshFleet's largest template has.
constexpr std::uint32_t usual_running = 32;
constexpr std::uint32_t usual_depth = 3;
constexpr std::uint32_t usual_wakes_per_hour = 60;
constexpr std::int64_t largest_count = 1'000'000;

std::uint32_t count_in(const Environment& environment, const std::string& name, std::uint32_t usual,
                       std::int64_t least = 1) {
  return static_cast<std::uint32_t>(environment.number(name, least, largest_count).value_or(usual));
}

std::optional<Duration> duration_in(const Environment& environment, const std::string& name,
                                    std::int64_t least = 1) {
  const auto count = environment.number(name, least, limits::longest_timeout.count());
  return count ? std::optional{Duration{*count}} : std::nullopt;
}

/// The parts of NAME=VALUE, or of a bare NAME.
std::pair<std::string, std::string> sides_of(const std::string& item) {
  const auto equals = std::min(item.find('='), item.size());
  return {boost::trim_copy(item.substr(0, equals)),
          boost::trim_copy(item.substr(std::min(equals + 1, item.size())))};
}

std::vector<Runtime> runtimes_in(const Environment& environment, const Path& program) {
  std::vector<Runtime> runtimes;
  runtimes.reserve(adapters::all.size());
  for (const auto& adapter : adapters::all) runtimes.push_back(adapter(environment, program));
  return runtimes;
}

Environment without_identity(Environment environment) {
  using namespace variables;
  environment.erase({token, address, attempt, agent, fleet, variables::access, result_path});
  return environment;
}

std::string ids_of(const std::vector<Runtime>& runtimes, const auto& is_wanted) {
  std::vector<std::string_view> ids;
  for (const auto& runtime : runtimes) {
    if (is_wanted(runtime)) ids.push_back(runtime.id);
  }
  return fmt::to_string(fmt::join(ids, ", "));
}

void read_choices_of_runtime(Policy& policy) {
  const auto& environment = policy.environment;
  const auto all = ids_of(policy.runtimes, [](const Runtime& /*runtime*/) { return true; });
  const auto is_agent = [](const Runtime& runtime) { return runtime.kind == Runtime::Kind::agent; };

  const std::string usual = "MESHLEDGER_DEFAULT_RUNTIME";
  policy.default_runtime = boost::trim_copy(environment.find(usual).value_or("opencode-cli"));
  if (policy.find_runtime(policy.default_runtime) == nullptr)
    environment.reject(usual, "one of " + all);

  const std::string failover = "MESHLEDGER_FAILOVER";
  policy.failover = environment.list(failover);
  for (const auto& id : policy.failover) {
    const auto* runtime = policy.find_runtime(id);
    if (runtime == nullptr || !is_agent(*runtime))
      environment.reject(failover, "a list from " + ids_of(policy.runtimes, is_agent));
  }

  const std::string shares = "MESHLEDGER_MAX_WORKERS_PER_RUNTIME";
  for (const auto& item : environment.list(shares)) {
    const auto [id, count] = sides_of(item);
    if (policy.find_runtime(id) == nullptr || count.empty())
      environment.reject(shares, "a list such as claude-cli=2,codex-cli=4, from " + all);
    policy.most_running_by_runtime[id] = count_in({{shares, count}}, shares, 0);
  }
}

void read_places(Policy& policy) {
  const auto& environment = policy.environment;
  const auto absolute = [&](const std::string& name, const std::string& path,
                            std::string_view form) {
    auto expanded = environment.expand_home(path);
    if (!expanded.is_absolute()) environment.reject(name, form);
    return expanded;
  };
  for (const auto& root : environment.list("MESHLEDGER_ROOTS", ':')) {
    policy.roots.push_back(
        absolute("MESHLEDGER_ROOTS", root, "absolute paths with : between them"));
  }
  for (const auto* name : {"MESHFLEET_CLAUDE_WORKSPACE_BINDINGS", "MESHLEDGER_WORKSPACES"}) {
    for (const auto& item : environment.list(name)) {
      const auto [id, path] = sides_of(item);
      policy.workspaces[id] =
          path.empty() ? Path{} : absolute(name, path, "a list such as web=/srv/web,api=/srv/api");
    }
  }
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return std::data(system.nodename);
}

}  // namespace

Policy::Policy(Environment variables, Path meshledger)
    : environment{without_identity(std::move(variables))},
      program{std::move(meshledger)},
      runtimes{runtimes_in(environment, program)},
      most_running{count_in(environment, "MESHLEDGER_MAX_WORKERS", usual_running)},
      depth_limit{count_in(environment, "MESHLEDGER_MAX_DEPTH", usual_depth)},
      timeout{duration_in(environment, environment.or_older("MESHFLEET_AGENT_TIMEOUT_MS"))},
      longest_silence{duration_in(environment, "MESHLEDGER_IDLE_TIMEOUT_MS").value_or(30min)},
      retry_base{duration_in(environment, environment.or_older("MESHFLEET_RETRY_BASE_MS"), 0)
                     .value_or(1s)},
      wakes_per_hour{
          count_in(environment, "MESHFLEET_AGENT_WAKE_QUOTA_PER_HOUR", usual_wakes_per_hour, 0)},
      forbids_waking{environment.flag("MESHFLEET_GLOBAL_KILL_SWITCH").value_or(false)},
      escalates{environment.flag("MESHFLEET_ESCALATE_ON_BUDGET_EXHAUSTION").value_or(true)} {
  read_choices_of_runtime(*this);
  read_places(*this);
}

const Runtime* Policy::find_runtime(std::string_view id) const {
  const auto found = std::ranges::find(runtimes, id, &Runtime::id);
  return found == runtimes.end() ? nullptr : &*found;
}

Outcome<const Runtime*> Policy::enabled_runtime(std::string_view id) const {
  const auto is_enabled = [](const Runtime& runtime) { return !runtime.command.empty(); };
  const auto* runtime = find_runtime(id);
  if (runtime == nullptr) {
    return refuse(Refusal::unknown_runtime, "'runtime' {} is not registered; use one of: {}", id,
                  ids_of(runtimes, is_enabled));
  }
  if (!is_enabled(*runtime)) {
    return refuse(Refusal::unknown_runtime, "'runtime' {} is not registered; the operator must {}",
                  id, runtime->remedy);
  }
  return runtime;
}

std::optional<std::string> Policy::objection_to(const Runtime& runtime,
                                                const AgentSpawned& agent) const {
  if (auto objection = runtime.objection_to(agent)) return objection;
  const auto& binding = agent.workspace_binding;
  if (!binding || workspaces.contains(*binding) || runtime.ignores_unknown_workspace)
    return std::nullopt;
  return fmt::format("'workspace_binding' {} is not one that MESHLEDGER_WORKSPACES names",
                     *binding);
}

AttemptQueued Policy::attempt_on(const std::string& runtime, const AgentId& agent,
                                 const Path& directory) const {
  const auto share = most_running_by_runtime.find(runtime);
  return {.attempt = AttemptId::fresh(),
          .agent = agent,
          .runtime = runtime,
          .host = host_name(),
          .directory = directory.string(),
          .allowance = {.overall = most_running,
                        .per_runtime =
                            share == most_running_by_runtime.end() ? most_running : share->second}};
}

Outcome<Path> Policy::directory_for(const Path& here, const std::optional<std::string>& workspace,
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
  const auto repository = repository_of(here);
  if (holds_it(base) || holds_it(top_of(here).value_or(here)) ||
      std::ranges::any_of(roots, holds_it) ||
      (repository && repository == repository_of(directory))) {
    return directory;
  }
  return refuse(
      Refusal::not_allowed,
      "'cwd' {} is outside the server's repository, and no root in MESHLEDGER_ROOTS holds it",
      directory.string());
}

}  // namespace meshledger::runtime
