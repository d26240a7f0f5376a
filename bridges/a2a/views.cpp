#include "bridges/a2a/views.hpp"

#include <array>

#include "bridges/a2a/protocol.hpp"
#include "mcp/protocol/build.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger::a2a {
namespace {

using mesh::A2aTask;
using State = A2aTask::State;
using Words = std::vector<std::string_view>;

std::vector<JsonObject> parts_of(std::string_view text) { return {object_of({{"text", text}})}; }

JsonObject json_of(const A2aPart& part) {
  // Data that was redacted is no JSON any more.
  const auto data = parse_json(part.is_data ? part.content.content() : "");
  return data ? object_of({{"data", *data}}) : object_of({{"text", part.content.content()}});
}

JsonObject about(const A2aTask& task, std::initializer_list<JsonField> fields) {
  return object_of(fields, object_of({{"taskId", task.id()}, {"contextId", task.opening.context}}));
}

/// The worker's answer, or why there is none. Nothing until the task has ended.
std::optional<std::string> last_words_of(const mesh::History& history, const A2aTask& task) {
  const auto ending = ending_of(history, task.worker);
  if (!ending) return std::nullopt;
  const auto& answer = ending->output ? ending->output : ending->summary;
  if (task.state == State::completed) return std::string{answer ? answer->content() : ""};
  return std::string{ending->error ? ending->error->content() : "its supervisor was lost"};
}

JsonObject status_of(const A2aTask& task, const std::optional<std::string>& last_words) {
  auto status =
      object_of({{"state", name_of(task.state)}, {"timestamp", format_rfc3339(task.since)}});
  if (last_words) {
    set_member(status, "message",
               about(task, {{"messageId", task.worker},
                            {"role", "ROLE_AGENT"},
                            {"parts", parts_of(*last_words)}}));
  }
  return status;
}

std::vector<JsonObject> artifacts_of(const A2aTask& task,
                                     const std::optional<std::string>& answer) {
  if (task.state != State::completed || !answer) return {};
  return {object_of({{"artifactId", "result"}, {"name", "result"}, {"parts", parts_of(*answer)}})};
}

JsonArray history_of(const mesh::History& history, const A2aTask& task, std::size_t most) {
  const auto all = history.all(mesh::keys::a2a_messages(task.id()), Reading::with_text);
  JsonArray messages;
  for (const auto& received : std::span{all}.last(std::min(most, all.size()))) {
    JsonArray parts;
    for (const auto& part : received.parts) parts.emplace_back(json_of(part));
    messages.emplace_back(about(
        task,
        {{"messageId", received.message}, {"role", "ROLE_USER"}, {"parts", std::move(parts)}}));
  }
  return messages;
}

}  // namespace

std::string_view name_of(State state) {
  constexpr std::array names{states::submitted, states::working, states::completed, states::failed,
                             states::canceled};
  return names.at(static_cast<std::size_t>(state));
}

JsonObject json_of(const mesh::History& history, const A2aTask& task, const Detail& detail) {
  const auto last_words = last_words_of(history, task);
  auto json =
      object_of({{"id", task.id()},
                 {"contextId", task.opening.context},
                 {"status", status_of(task, last_words)},
                 {"metadata", object_of({{"fleetId", task.id()}, {"agentId", task.worker}})}});
  if (detail.has_artifacts) set_member(json, "artifacts", artifacts_of(task, last_words));
  if (detail.history != 0U)
    set_member(json, "history", history_of(history, task, detail.history.value_or(SIZE_MAX)));
  return json;
}

std::vector<JsonObject> updates_on(const mesh::History& history, const A2aTask& task) {
  const auto last_words = last_words_of(history, task);
  auto updates = artifacts_of(task, last_words);
  for (auto& each : updates)
    each = object_of({{"artifactUpdate", about(task, {{"artifact", each}, {"lastChunk", true}})}});
  updates.push_back(
      object_of({{"statusUpdate", about(task, {{"status", status_of(task, last_words)}})}}));
  return updates;
}

JsonObject card_of(const ServedAgent& agent, const std::string& url) {
  const auto interface = [&](std::string_view binding, const char* path) {
    return object_of(
        {{"url", url + path}, {"protocolBinding", binding}, {"protocolVersion", version}});
  };
  const auto skill = [](std::string_view id, std::string_view description) {
    return object_of(
        {{"id", id}, {"name", id}, {"description", description}, {"tags", Words{"coding"}}});
  };
  const auto holding = [](std::string_view key, Json value) {
    return object_of({{key, std::move(value)}});
  };
  const auto bearer = holding("httpAuthSecurityScheme", holding("scheme", "Bearer"));
  return object_of(
      {{"name", agent.name},
       {"description", agent.description},
       {"version", mcp::release_version()},
       {"supportedInterfaces",
        std::vector{interface(bindings::json_rpc, "/jsonrpc"), interface(bindings::rest, "/rest")}},
       {"capabilities", object_of({{"streaming", true}, {"pushNotifications", false}})},
       {"defaultInputModes", Words{"text/plain", "application/json"}},
       {"defaultOutputModes", Words{"text/plain"}},
       {"skills", std::vector{skill(agent.name, agent.description),
                              skill("delegate", "Do a task that another agent hands over.")}},
       {"securitySchemes", holding("bearer", bearer)},
       {"securityRequirements",
        JsonArray{holding("schemes", holding("bearer", holding("list", JsonArray{})))}}});
}

std::optional<mesh::Fact<AttemptEnded>> ending_of(const mesh::History& history,
                                                  const AgentId& worker) {
  const auto attempt = history.last(mesh::keys::tries(worker));
  if (!attempt) return std::nullopt;
  return history.last(mesh::keys::ending(attempt->attempt), Reading::with_text);
}

}  // namespace meshledger::a2a
