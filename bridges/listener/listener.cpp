#include "bridges/listener/listener.hpp"

#include <fmt/ranges.h>

#include "bridges/a2a/bindings.hpp"
#include "bridges/a2a/local.hpp"
#include "bridges/routes/run_routes.hpp"
#include "bridges/web/passkeys/invitation.hpp"
#include "platform/formats/unicode.hpp"
#include "settings/settings.hpp"

namespace meshledger::bridges {
namespace {

using Access = Route::Access;

/// `route` may be null.
std::optional<std::string> secret_in(const http::Request& request, const Route* route) {
  constexpr std::string_view scheme = "bearer ";
  const auto header = request.header("authorization").value_or("");
  if (folded(header.substr(0, scheme.size())) == scheme)
    return trimmed(header.substr(scheme.size()));
  const bool may_be_in_query = route == nullptr || route->access == Access::stream ||
                               route->access == Access::page ||
                               route->access == Access::operator_on_loopback;
  return may_be_in_query ? request.parameter("token") : std::nullopt;
}

/// Of the tickets that open the route, which may be null.
std::vector<std::string> scopes_of(const http::Request& request, const Route* route) {
  if (route == nullptr) return {};
  if (route->access == Access::stream) return {Tokens::scope_of(subscription_in(request))};
  if (route->access == Access::page) return {Tokens::page_scope(), Tokens::acting_scope()};
  return {};
}

http::Response challenge(const http::Request& request, std::string_view message) {
  auto response =
      request.target.path.empty() ? web::Page::response(401) : http::error_response(401, message);
  return std::move(response).with("WWW-Authenticate", "Bearer");
}

http::Response wrong_method(const std::vector<std::string_view>& methods) {
  const auto allowed = fmt::to_string(fmt::join(methods, ", "));
  return http::error_response(405, "this route takes " + allowed).with("Allow", allowed);
}

http::Response health(const http::Request& request) {
  if (request.method != "GET" && request.method != "HEAD") return wrong_method({"GET", "HEAD"});
  return {.headers = {{"Content-Type", "text/plain"}}, .body = "ok"};
}

}  // namespace

Listener::Listener(const mcp::Services& process, const Options& options)
    : tool_filter_{process.tool_filter},
      store_{process.log, process.warn},
      working_directory_{process.log, process.directory},
      keyring_{working_directory_, {}},
      executor_{{.log = process.log,
                 .store = store_,
                 .tool_filter = tool_filter_,
                 .worker_settings = process.worker_settings,
                 .dispatcher = process.dispatcher,
                 .working_directory = working_directory_,
                 .keyring = keyring_,
                 .warn = process.warn,
                 .started_at = process.started_at,
                 .started_as = process.started_as}},
      tokens_{process.log, process.worker_settings.environment},
      mcp_{executor_, tokens_, options.listed},
      streams_{executor_, settings::most_event_streams.in(process.worker_settings.environment)},
      page_{executor_, tokens_, options.page_may_act},
      agents_{options.agents},
      server_{options.binding,
              [this](const http::Request& request) {
                std::variant<http::Response, http::Intake> verdict;
                mcp::guarded([&] { verdict = judge(request); },
                             [&](const Refusal& failure) {
                               verdict = http::error_response(500, failure.message);
                             });
                return verdict;
              }},
      allowed_hosts_{server_, options.binding, options.published} {
  for (const auto& group : {mcp_.routes(), streams_.routes(), page_.routes(), run_routes(executor_),
                            a2a::agent_routes(executor_, agents_), a2a::local_routes(executor_)})
    routes_.insert(routes_.end(), group.begin(), group.end());
}

void Listener::run(const Descriptor& interrupt) {
  const auto& services = executor_.services();
  bool is_interrupted = false;
  bool is_idle = false;
  Instant next_round;
  server_.await(interrupt.number(), [&] { is_interrupted = true; });
  while (!is_interrupted) {
    server_.await(executor_.jobs().descriptor(), [this] { executor_.jobs().deliver(); });
    server_.await(executor_.pending_calls().descriptor(), [] {});
    const Duration until_round{milliseconds_until(next_round)};
    is_idle = !server_.turn(std::min(executor_.poll_timeout(is_idle), until_round),
                            limits::commit_window);
    executor_.commit();
    executor_.pending_calls().answer_due();
    executor_.follow_up();
    if (is_idle) executor_.use_idle_time();

    // A stream should tell of a lost worker, or of a deadline, without anyone's asking.
    if (Instant::clock::now() < next_round) continue;
    mcp::attempt([&] { services.dispatcher.advance(); }, services.warn);
    next_round = Instant::clock::now() + limits::follow_poll;
  }
  if (executor_.has_projection_work()) executor_.project_some();
}

std::variant<http::Response, http::Intake> Listener::judge(const http::Request& request) {
  const auto base = allowed_hosts_.base_for(request);
  if (!base) return http::error_response(403, base.refusal().message);
  const auto& path = request.target.path;
  if (path.size() == 1 && path.front() == "healthz") return health(request);

  const auto found =
      std::ranges::find_if(routes_, [&](const Route& each) { return each.matches(path); });
  const auto* route = found == routes_.end() ? nullptr : &*found;
  const auto secret = secret_in(request, route);
  if (!secret) return challenge(request, "give a token, as in `Authorization: Bearer TOKEN`");
  auto principal = identify(*secret, request, route);
  // Another machine may just have issued the token. For a POST, the executor catches up itself.
  if (executor_.services().log.binding() && (!principal || request.method == "GET")) {
    executor_.catch_up();
    principal = identify(*secret, request, route);
  }
  if (!principal) return challenge(request, principal.refusal().message);
  if (route == nullptr) return http::error_response(404, "there is no such route");
  if (auto denial = check_request(request, *route, *principal)) return *std::move(denial);

  const auto handle = [route, principal = *principal, base = *base](http::Request whole,
                                                                    const http::ReplyPtr& reply) {
    mcp::guarded(
        [&] {
          route->handle(
              {.request = std::move(whole), .principal = principal, .base = base, .reply = reply});
        },
        [&](const Refusal& failure) { reply->send(http::error_response(500, failure.message)); });
  };
  return http::Intake{.most_body_bytes = route->most_body_bytes, .handle = handle};
}

Outcome<Principal> Listener::identify(std::string_view secret, const http::Request& request,
                                      const Route* route) const {
  if (route != nullptr && route->access == Access::invitation)
    return web::invited_by(executor_.services().log.folder(), secret);
  return tokens_.identify(secret, scopes_of(request, route));
}

std::optional<http::Response> Listener::check_request(const http::Request& request,
                                                      const Route& route,
                                                      const Principal& principal) const {
  if (!principal.is_operator() && route.access != Access::any_agent &&
      route.access != Access::stream && route.access != Access::invitation)
    return http::error_response(403, "this route takes the operator's token, and not an agent's");
  if (route.access == Access::operator_on_loopback && !allowed_hosts_.is_local(request))
    return http::error_response(403, "this route is served on loopback only");
  if (std::ranges::count(route.methods, request.method) == 0) return wrong_method(route.methods);
  return std::nullopt;
}

http::Binding binding_in(const Environment& environment) {
  return {.host = settings::http_host.in(environment), .port = settings::http_port.in(environment)};
}

}  // namespace meshledger::bridges
