#include "bridges/a2a/bindings.hpp"

#include <fmt/ranges.h>

#include "bridges/a2a/tasks.hpp"
#include "bridges/a2a/version_0_3.hpp"
#include "bridges/a2a/views.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::a2a {
namespace {

using bridges::RouteRequest;

/// Without its patch number.
std::string version_of(const http::Request& request) {
  const auto stated = trimmed(request.header("a2a-version").value_or(""));
  auto named = stated.empty()
                   ? request.parameter("A2A-Version").value_or(std::string{older::version})
                   : stated;
  return named.substr(0, named.find('.', named.find('.') + 1));
}

Refusal unserved(std::string_view asked) {
  return refuse(errors::unsupported_version,
                "A2A {:.20} is not served here; send the header A2A-Version: {}", asked, version);
}

Outcome<Json> body_of(const http::Request& request) {
  if (request.media_type() != http::json_type && request.media_type() != rest_type)
    return refuse(errors::unsupported_content, "the Content-Type must be {}", http::json_type);
  auto body = parse_json(request.body);
  if (!body) return refuse(errors::unparsable, "{}", body.error());
  if (!body->is_object())
    return refuse(errors::invalid_request, "the body must be one JSON object");
  return std::move(*body);
}

/// `wrap` makes the body of a response, or the data of an event.
Responder responder_for(const http::ReplyPtr& reply,
                        const std::function<http::Response(mcp::Answer, bool is_last)>& wrap) {
  const auto stream = [reply, wrap](mcp::Answer event, bool is_last) {
    reply->write_data(wrap(std::move(event), is_last).body);
    if (is_last) reply->end_stream();
  };
  const auto answer = [reply, wrap, stream](mcp::Answer result) {
    reply->is_streaming() ? stream(std::move(result), true)
                          : reply->send(wrap(std::move(result), true));
  };
  return {.answer = answer, .stream = stream, .disconnected = reply->watch_for_disconnect()};
}

Outcome<Operation> operation_in(const Json& call, const std::string& asked) {
  const auto name = text_in(member_of(call, "method"));
  const auto& params = member_of(call, "params");
  if (member_of(call, "jsonrpc") != "2.0" || name.empty() || member_of(call, "id").is_structured())
    return refuse(errors::invalid_request, "a request needs 'jsonrpc' 2.0, a 'method' and an 'id'");
  if (asked != version && asked != older::version) return unserved(asked);
  const auto found =
      std::ranges::find(methods(), name, asked == version ? &Method::name : &Method::name_in_0_3);
  if (found == methods().end()) {
    return refuse(errors::unknown_method,
                  "A2A {} has no method {:.200}; the header A2A-Version chooses {} or {}", asked,
                  name, version, older::version);
  }
  if (!params.is_object() && !params.is_null())
    return refuse(Refusal::invalid_argument, "'params' must be an object");
  return found->operation;
}

void serve_json_rpc(mcp::ToolExecutor& executor, const ServedAgent& agent,
                    const RouteRequest& routed) {
  const auto asked = version_of(routed.request);
  const bool is_older = asked == older::version;
  const auto call = body_of(routed.request);
  const auto id = call && !member_of(*call, "id").is_structured() ? member_of(*call, "id") : Json();
  const auto responder = responder_for(routed.reply, [id, is_older](mcp::Answer answer,
                                                                    bool is_last) {
    auto response = object_of({{"jsonrpc", "2.0"}, {"id", id}});
    if (!answer) set_member(response, "error", json_rpc_error(answer.refusal()));
    if (answer)
      set_member(response, "result",
                 is_older ? older::result_for(std::move(*answer), is_last) : std::move(*answer));
    return http::json_response(200, std::move(response));
  });
  const auto operation = call ? operation_in(*call, asked) : call.refusal();
  if (!operation) {
    responder.answer(operation.refusal());
    return;
  }
  auto params =
      member_of(*call, "params").is_null() ? Json(JsonObject{}) : member_of(*call, "params");
  if (is_older) params = older::params_from(std::move(params));
  perform(executor, agent, *operation, params, responder);
}

/// Adds the task's id, if the path has one, to `params`.
Outcome<Operation> operation_at(const http::Request& request, JsonObject& params) {
  auto segments = std::span{request.target.path}.subspan(3);
  // Zhin's paths keep the prefix of 0.3.
  if (!segments.empty() && segments.front() == "v1") segments = segments.subspan(1);
  if (segments.size() > 2 && segments[2] == "pushNotificationConfigs")
    return Operation::configure_push;
  const auto path = fmt::format("/{}", fmt::join(segments, "/"));
  for (const auto& method : methods()) {
    const auto hole = method.path.find("{}");
    if (method.verb != request.method) continue;
    if (hole == std::string_view::npos && path == method.path) return method.operation;
    if (hole == std::string_view::npos || segments.size() != 2) continue;
    const auto ending = method.path.substr(hole + 2);
    if (!path.starts_with(method.path.substr(0, hole)) || !path.ends_with(ending)) continue;
    set_member(params, "id", path.substr(hole, path.size() - hole - ending.size()));
    return method.operation;
  }
  return refuse(errors::unknown_method, "there is no operation {} {:.200}", request.method, path);
}

void serve_rest(mcp::ToolExecutor& executor, const ServedAgent& agent, const RouteRequest& routed) {
  const auto& request = routed.request;
  const auto responder = responder_for(routed.reply, [](mcp::Answer answer, bool /*is_last*/) {
    if (answer) return http::json_response(200, std::move(*answer), rest_type);
    const auto error = rest_error(answer.refusal());
    return http::json_response(error.at("code").get<unsigned>(), object_of({{"error", error}}),
                               rest_type);
  });
  auto params = request.body.empty() ? Json(JsonObject{}) : body_of(request);
  if (const auto asked = version_of(request); asked != version) params = unserved(asked);
  const auto operation = params ? operation_at(request, as_object(*params)) : params.refusal();
  if (!operation) {
    responder.answer(operation.refusal());
    return;
  }
  JsonObject query;
  for (const auto& [key, value] : request.target.query) {
    if (!value.empty()) append_member(query, key, value);
  }
  add_missing_members(as_object(*params), query);
  perform(executor, agent, *operation, *params, responder);
}

void serve_card(mcp::ToolExecutor& /*executor*/, const ServedAgent& agent,
                const RouteRequest& routed) {
  const auto card = card_of(agent, fmt::format("{}/a2a/{}", routed.base, agent.name));
  auto response = http::json_response(
      200, version_of(routed.request) == version ? card : older::card_for(card));
  const auto tag = fmt::format("\"{}\"", sha256({response.body}).hex());
  if (routed.request.header("if-none-match") == tag) response = {.status = 304};
  routed.reply->send(std::move(response)
                         .with("ETag", tag)
                         .with("Cache-Control", "private, max-age=60")
                         .with("Vary", "A2A-Version"));
}

}  // namespace

bridges::Routes agent_routes(mcp::ToolExecutor& executor, const std::vector<ServedAgent>& agents) {
  using Serve = void (*)(mcp::ToolExecutor&, const ServedAgent&, const RouteRequest&);
  const auto route = [&](std::string_view path, std::vector<std::string_view> verbs, Serve serve) {
    const auto handle = [&executor, &agents, serve](const RouteRequest& routed) {
      const auto agent = std::ranges::find(agents, routed.segment(1), &ServedAgent::name);
      if (agent == agents.end()) {
        routed.reply->send(http::error_response(404, "no agent of that name is served here"));
      } else {
        serve(executor, *agent, routed);
      }
    };
    return bridges::Route{.path = path,
                          .methods = std::move(verbs),
                          .most_body_bytes = limits::a2a_request_bytes,
                          .handle = handle};
  };
  return {route("/a2a/*/.well-known/agent-card.json", {"GET"}, serve_card),
          route("/a2a/*/jsonrpc", {"POST"}, serve_json_rpc),
          route("/a2a/*/rest/**", {"GET", "POST", "DELETE"}, serve_rest)};
}

}  // namespace meshledger::a2a
