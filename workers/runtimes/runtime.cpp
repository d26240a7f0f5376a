#include "workers/runtimes/runtime.hpp"

namespace meshledger::workers {

std::optional<std::string> Runtime::check_allowed(const AgentSpawned& agent) const {
  const auto takes_no = [this](std::string_view argument) {
    return fmt::format("the runtime {} takes no '{}'", id, argument);
  };
  if (agent.model && models == Models::none) return takes_no("model");
  if (agent.agent_file && !takes_agent) return takes_no("agent");
  if (kind == Kind::text && agent.workspace_binding) return takes_no("workspace_binding");
  if (kind == Kind::text && agent.expects_artifact) return takes_no("expects_artifact");
  return std::nullopt;
}

Runtime text_runtime(std::string id, const Environment& environment,
                     const settings::Setting<std::string>& command,
                     const settings::Setting<std::string>& version,
                     void (*prepare)(const LaunchContext&, Invocation&)) {
  Runtime runtime{
      .id = std::move(id),
      .kind = Runtime::Kind::text,
      .remedy = fmt::format("set {} to its program, and {}", command.name, version.name),
      .prepare = prepare};
  const auto program = command.find(environment);
  if (!program) return runtime;
  if (!version.find(environment))
    version.reject(environment,
                   fmt::format("a label such as 1.2.0, since {} is set", command.name));
  runtime.command = {*program, "Carry out the request that is on standard input."};
  return runtime;
}

}  // namespace meshledger::workers
