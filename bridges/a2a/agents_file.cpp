#include "bridges/a2a/agents_file.hpp"

#include "mcp/input/input_file.hpp"
#include "mcp/tools/fleets/agent_arguments.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"
#include "settings/settings.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::a2a {
namespace {

using namespace mcp::schemas;

mcp::InputSchema served_schema() {
  auto properties = mcp::agent_arguments();
  std::erase_if(properties, [](const mcp::Property& each) { return each.is_required; });
  properties.insert(properties.begin(),
                    {required("name", identifier().matching("^[A-Za-z0-9][A-Za-z0-9_.-]*$"), ""),
                     optional("description", text(limits::payload_bytes), ""),
                     optional("instructions", text(limits::payload_bytes), "")});
  return closed(std::move(properties));
}

/// With Zhin's keys, so that its entries can be pasted. The last three only document an entry.
mcp::InputSchema remote_schema() {
  const auto line = words(limits::handle_bytes);
  return closed({required("id", identifier().matching("^\\S+$"), ""), required("cardUrl", line, ""),
                 optional("token", line, ""), optional("caFile", line, ""),
                 optional("name", line, ""),
                 optional("description", text(limits::payload_bytes), ""),
                 optional("roles", list_of(identifier(), 0, limits::criteria), "")});
}

struct AgentsFile {
  explicit AgentsFile(const Environment& environment) {
    const auto named = settings::a2a_file.find(environment);
    file = named.value_or(environment.config_folder().value_or("/") / "a2a.yaml");
    if (!named && !exists(file)) return;
    const auto schema = closed(
        {optional("agents", list_of(served_schema(), 0, limits::a2a_agents).distinct("name"), ""),
         optional("remoteAgents", list_of(remote_schema(), 0, limits::a2a_agents).distinct("id"),
                  "")});
    try {
      content = mcp::InputFile{file, schema, limits::a2a_file_bytes}.arguments();
    } catch (const std::invalid_argument& fault) {
      // Without its space, `token: secret` is an unknown key, which the refusal quotes.
      throw std::invalid_argument{workers::without_credentials(fault.what())};
    }
  }

  [[noreturn]] void reject(std::string_view fault) const {
    throw std::invalid_argument{fmt::format("{}: {}", file.string(), fault)};
  }

  /// Each `${NAME}` becomes that variable's value.
  std::string expanded(std::string_view text, const Environment& environment) const {
    std::string result;
    for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
      const auto end = text.find('}', start);
      if (end == std::string_view::npos) reject("a ${ is not closed");
      const std::string name{text.substr(start + 2, end - start - 2)};
      const auto value = environment.find(name);
      if (!value) reject(fmt::format("it uses the variable {}, which is not set", name));
      result.append(text.substr(0, start)).append(trimmed(*value));
      text.remove_prefix(end + 1);
    }
    return trimmed(result.append(text));
  }

  Path file;
  Json content;
};

}  // namespace

std::vector<ServedAgent> served_agents(const mcp::Services& process) {
  const auto& worker_settings = process.worker_settings;
  const AgentsFile agents_file{worker_settings.environment};
  std::vector<ServedAgent> agents;
  for (const auto& entry : items_in(member_of(agents_file.content, "agents"))) {
    const std::string name{text_in(member_of(entry, "name"))};
    const Json worker = object_of(
        {{"role", name}, {"prompt", text_in(member_of(entry, "instructions"))}}, as_object(entry));
    const auto description = string_in(member_of(entry, "description"));
    const auto& agent = agents.emplace_back(
        ServedAgent{.name = name,
                    .description = std::string{description.value_or("A coding agent.")},
                    .worker = mcp::agent_in(mcp::Arguments{worker})});
    const auto runtime = worker_settings.enabled_runtime(
        agent.worker.runtime.value_or(worker_settings.default_runtime));
    if (!runtime) agents_file.reject(fmt::format("agent {}: {}", name, runtime.refusal().message));
    const auto place = worker_settings.directory_for(
        process.directory, agent.worker.workspace_binding, agent.worker.cwd);
    if (!place) agents_file.reject(fmt::format("agent {}: {}", name, place.refusal().message));
  }
  return agents;
}

RemoteAgent remote_agent(const Environment& environment, std::string_view id) {
  const AgentsFile agents_file{environment};
  const auto& entries = items_in(member_of(agents_file.content, "remoteAgents"));
  const auto entry = std::ranges::find(
      entries, id, [](const Json& each) { return text_in(member_of(each, "id")); });
  if (entry == entries.end()) {
    throw std::invalid_argument{
        fmt::format("no remote agent {} is configured in {}", id, agents_file.file.string())};
  }
  const auto value = [&](std::string_view key) {
    const auto text = string_in(member_of(*entry, key));
    return text ? std::optional{agents_file.expanded(*text, environment)} : std::nullopt;
  };
  auto card = http::Url::parse(value("cardUrl").value_or(""));
  if (!card)
    agents_file.reject(
        fmt::format("the 'cardUrl' of {} must be an http or https URL without a user", id));
  RemoteAgent agent{.card = *std::move(card), .token = value("token")};
  if (!is_visible_ascii(agent.token.value_or("")))
    agents_file.reject(fmt::format("the 'token' of {} must be ASCII, without spaces", id));
  if (const auto file = value("caFile"))
    agent.authorities = agents_file.file.parent_path() / environment.expand_home(*file);
  return agent;
}

}  // namespace meshledger::a2a
