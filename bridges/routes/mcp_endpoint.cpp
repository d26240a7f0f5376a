#include "bridges/routes/mcp_endpoint.hpp"

#include <fmt/ranges.h>

#include "mcp/protocol/session.hpp"
#include "mcp/tools/catalog.hpp"
#include "schema/limits.hpp"

namespace meshledger::bridges {
namespace {

using mcp::ErrorCode;

constexpr std::string_view session_header = "mcp-session-id";
constexpr std::string_view version_header = "mcp-protocol-version";

http::Response rejection(unsigned status, std::string_view message,
                         ErrorCode code = ErrorCode::invalid_request, const Json& id = nullptr) {
  return http::json_response(status, mcp::error_response(id, code, message));
}

/// A value that a header cannot carry comes as `=?base64?…?=`.
std::optional<std::string> decoded(std::optional<std::string_view> header) {
  constexpr std::string_view opening = "=?base64?";
  constexpr std::string_view closing = "?=";
  if (!header) return std::nullopt;
  const auto rest = header->substr(std::min(opening.size(), header->size()));
  if (!header->starts_with(opening) || !rest.ends_with(closing)) return std::string{*header};
  return from_base64(rest.substr(0, rest.size() - closing.size()));
}

/// The modern era repeats parts of a request in its headers, for proxies, which must not be misled.
std::optional<std::string_view> mismatched_header(const http::Request& request,
                                                  const Json& message) {
  const auto version = mcp::version_named_by(message);
  if (!version) return std::nullopt;
  if (request.header(version_header) != version) return "MCP-Protocol-Version";
  const auto method = text_in(member_of(message, "method"));
  if (request.header("mcp-method") != method) return "Mcp-Method";
  const auto name =
      string_in(member_at(message, {"params", method == "resources/read" ? "uri" : "name"}));
  const bool is_named =
      method == "tools/call" || method == "prompts/get" || method == "resources/read";
  if (is_named && name && decoded(request.header("mcp-name")) != name) return "Mcp-Name";
  return std::nullopt;
}

struct PostOptions {
  bool is_modern = false;
  bool names_version = false;
  bool takes_stream = false;
  http::Headers headers{};

  unsigned status_of(const Json& response) const {
    const auto is = [&](ErrorCode code) {
      return member_at(response, {"error", "code"}) == static_cast<int>(code);
    };
    if (is(ErrorCode::invalid_request) || is(ErrorCode::unsupported_version)) return 400;
    if (is_modern && !names_version) return 400;
    return is_modern && is(ErrorCode::unknown_method) ? 404 : 200;
  }

  /// A response is plain JSON, unless a notification has gone before it.
  void respond(http::Reply& reply, const std::optional<Json>& response) const {
    if (reply.is_streaming()) {
      if (response) reply.write_data(to_text(*response));
      reply.end_stream();
      return;
    }
    auto answer = response ? http::json_response(status_of(*response), *response)
                           : http::Response{.status = 202};
    answer.headers.insert(headers.begin(), headers.end());
    reply.send(answer);
  }
};

bool takes_stream(const http::Request& request) {
  const auto accepted = request.header("accept").value_or("*/*");
  return accepted.find(http::event_stream_type) != std::string_view::npos ||
         accepted.find("*/*") != std::string_view::npos;
}

/// In the legacy era a lost connection cancels nothing. But no reply is ever sent again, so a call
/// that only reads can as well end, and then the mail that it waited for does not count as seen.
bool only_reads(const Json& message) {
  const auto* tool = mcp::find_tool(text_in(member_at(message, {"params", "name"})));
  return tool != nullptr && !tool->writes();
}

}  // namespace

struct McpEndpoint::Client {
  Client(mcp::ToolExecutor& executor, const mcp::Listing& listed, const Principal& principal,
         mcp::StreamLocator stream_url)
      : keyring{executor.services().working_directory, {.token = principal.token}},
        services{executor.services().with(keyring, std::move(stream_url))},
        session{executor, services, listed, [this](const Json& notification) {
                  if (stream) stream->write_data(to_text(notification));
                }} {}

  void replace_stream(http::ReplyPtr next) {
    if (stream) stream->end_stream();
    stream = std::move(next);
  }

  mcp::Keyring keyring;
  mcp::Services services;
  mcp::Session session;
  /// The session's GET, for the notifications that belong to no request.
  http::ReplyPtr stream;
  Instant used_at = Instant::clock::now();
};

Routes McpEndpoint::routes() {
  return {{.path = "/mcp",
           .methods = {"POST", "GET", "DELETE"},
           .access = Route::Access::any_agent,
           .most_body_bytes = limits::line_bytes,
           .handle = [this](const RouteRequest& routed) { serve(routed); }}};
}

void McpEndpoint::serve(const RouteRequest& routed) {
  const auto& request = routed.request;
  if (request.method == "POST") {
    post(routed);
  } else if (request.header(version_header) == mcp::modern_revision ||
             !request.header(session_header)) {
    routed.reply->send(
        rejection(405, "without a session, only POST is served").with("Allow", "POST"));
  } else if (const auto client = session_of(routed); client && request.method == "GET") {
    client->replace_stream(routed.reply);
    routed.reply->open_stream();
  } else if (client) {
    client->replace_stream(nullptr);
    std::erase_if(sessions_, [&](const auto& entry) { return entry.second == client; });
    routed.reply->send({});
  }
}

void McpEndpoint::post(const RouteRequest& routed) {
  const auto& request = routed.request;
  const auto& reply = routed.reply;
  if (request.media_type() != http::json_type) {
    reply->send(rejection(415, "the Content-Type must be application/json"));
    return;
  }
  auto message = parse_json(request.body);
  if (!message) {
    reply->send(rejection(400, message.error(), ErrorCode::parse));
    return;
  }
  const auto id = mcp::usable_id(member_of(*message, "id"));
  if (const auto header = id.is_null() ? std::nullopt : mismatched_header(request, *message)) {
    reply->send(rejection(400, fmt::format("the header {} must match the request's body", *header),
                          ErrorCode::header_mismatch, id));
    return;
  }

  PostOptions posting{.is_modern = mcp::is_modern(*message) ||
                                   request.header(version_header) == mcp::modern_revision,
                      .names_version = mcp::version_named_by(*message).has_value(),
                      .takes_stream = takes_stream(request)};
  const bool opens_session = !posting.is_modern && member_of(*message, "method") == "initialize";
  const auto client = posting.is_modern || opens_session ? meet(routed) : session_of(routed);
  if (!client) return;
  client->services.has_session = !posting.is_modern;
  if (opens_session) posting.headers["Mcp-Session-Id"] = open_session(client);

  if (posting.is_modern || only_reads(*message))
    reply->on_disconnect([client, id] { client->session.cancel(id); });
  client->session.receive(
      *message,
      {.notify =
           [reply, posting](const Json& notification) {
             if (posting.takes_stream) reply->write_data(to_text(notification));
           },
       // It holds the client, which must last until its calls are answered.
       .respond = [client, reply, posting](
                      const std::optional<Json>& response) { posting.respond(*reply, response); },
       .is_modern = posting.is_modern});
}

McpEndpoint::ClientPtr McpEndpoint::meet(const RouteRequest& routed) const {
  return std::make_shared<Client>(executor_, listed_, routed.principal,
                                  tokens_.locator_at(routed.base));
}

std::string McpEndpoint::open_session(const ClientPtr& client) {
  if (sessions_.size() >= limits::http_sessions) {
    const auto idlest = std::ranges::min_element(sessions_, {}, [](const auto& entry) {
      const auto& stream = entry.second->stream;
      return std::pair{stream && !stream->is_over(), entry.second->used_at};
    });
    idlest->second->replace_stream(nullptr);
    sessions_.erase(idlest);
  }
  return sessions_.emplace(Digest::random().hex(), client).first->first;
}

McpEndpoint::ClientPtr McpEndpoint::session_of(const RouteRequest& routed) {
  const auto version = routed.request.header(version_header);
  const auto id = routed.request.header(session_header);
  const auto found = sessions_.find(id.value_or(""));
  if (version && std::ranges::count(mcp::legacy_revisions, *version) == 0) {
    routed.reply->send(
        rejection(400, fmt::format("MCP-Protocol-Version must be {} or one of {}",
                                   mcp::modern_revision, fmt::join(mcp::legacy_revisions, ", "))));
  } else if (!id) {
    routed.reply->send(rejection(400, "Mcp-Session-Id is missing; `initialize` gives one"));
  } else if (found == sessions_.end() ||
             found->second->keyring.sources().token != routed.principal.token) {
    routed.reply->send(rejection(404, "there is no such session; `initialize` again"));
  } else {
    found->second->used_at = Instant::clock::now();
    return found->second;
  }
  return nullptr;
}

}  // namespace meshledger::bridges
