#include "bridges/a2a/version_0_3.hpp"

#include <algorithm>
#include <array>

#include "platform/formats/json/json.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::a2a::older {
namespace {

/// `TASK_STATE_INPUT_REQUIRED` is `input-required`, and `ROLE_USER` is `user`.
void rename(Json& value, std::string_view prefix) {
  auto name = folded(text_in(value).substr(prefix.size()));
  std::ranges::replace(name, '_', '-');
  value = name;
}

void translate(JsonObject& object, std::string_view kind);

void translate_item(JsonObject& item, std::string_view list) {
  if (list == "parts") set_member(item, "kind", has_member(item, "data") ? "data" : "text");
  if (list == "history") translate(item, "message");
  if (list == "artifacts") translate(item, "");
}

/// Walks only the keys that hold objects of the protocol, and so never into a caller's data.
void translate(JsonObject& object, std::string_view kind) {
  if (!kind.empty()) set_member(object, "kind", kind);
  for (auto& member : object) {
    const std::string_view key = member.first;
    auto& value = member.second;
    if (key == "state") rename(value, "TASK_STATE_");
    if (key == "role") rename(value, "ROLE_");
    if (key == "message") translate(as_object(value), "message");
    if (key == "status" || key == "artifact") translate(as_object(value), "");
    if (!value.is_array()) continue;
    for (auto& item : as_array(value)) translate_item(as_object(item), key);
  }
}

}  // namespace

Json params_from(Json params) {
  if (member_at(params, {"message", "role"}) == "user")
    params.at("message").at("role") = "ROLE_USER";
  if (member_of(params, "configuration").is_object()) {
    const auto& older = params.at("configuration");
    auto options =
        object_of({{"historyLength", member_of(older, "historyLength")},
                   {"returnImmediately", member_of(older, "blocking") == false},
                   {"taskPushNotificationConfig", member_of(older, "pushNotificationConfig")}});
    params.at("configuration") = std::move(options);
  }
  return params;
}

JsonObject result_for(JsonObject result, bool is_final) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kinds{
      {{"task", "task"}, {"statusUpdate", "status-update"}, {"artifactUpdate", "artifact-update"}}};
  for (const auto& [key, kind] : kinds) {
    if (!has_member(result, key)) continue;
    auto inner = std::move(as_object(result.at(key)));
    translate(inner, kind);
    if (key == "statusUpdate") set_member(inner, "final", is_final);
    return inner;
  }
  translate(result, "task");
  return result;
}

JsonObject card_for(JsonObject card) {
  auto& bearer = as_object(card.at("securitySchemes").at("bearer"));
  bearer = object_of({{"type", "http"}, {"scheme", "bearer"}}, bearer);
  const auto url = card.at("supportedInterfaces").at(0).at("url");
  return object_of({{"url", url},
                    {"protocolVersion", "0.3.0"},
                    {"preferredTransport", bindings::json_rpc},
                    {"security", JsonArray{object_of({{"bearer", JsonArray{}}})}}},
                   std::move(card));
}

}  // namespace meshledger::a2a::older
