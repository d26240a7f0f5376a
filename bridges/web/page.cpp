#include "bridges/web/page.hpp"

#include "approvals/proofs/proof.hpp"
#include "bridges/web/actions.hpp"
#include "bridges/web/document.hpp"
#include "bridges/web/passkeys/ballots.hpp"
#include "bridges/web/passkeys/invitation.hpp"
#include "bridges/web/views/cost.hpp"
#include "bridges/web/views/offers.hpp"
#include "bridges/web/views/views.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "projections/store/missing_rows.hpp"
#include "schema/limits.hpp"
#include "settings/keys_folder.hpp"

namespace meshledger::web {
namespace {

using bridges::RouteRequest;

/// What a request's query gives. One that is wrong is noted as the `fault`, and taken for absent.
struct Query {
  const http::Request& request;
  std::optional<Refusal> fault{};

  std::string text(std::string_view name) const { return request.parameter(name).value_or(""); }

  template <class Number>
  std::optional<Number> number(std::string_view name) {
    const auto digits = request.parameter(name);
    if (!digits) return std::nullopt;
    if (const auto parsed = from_decimal<Number>(*digits)) return parsed;
    fault = refuse(Refusal::invalid_argument, "'{}' must be a whole number", name);
    return std::nullopt;
  }

  Time time(std::string_view name, Time otherwise) {
    return from_milliseconds(number<std::int64_t>(name).value_or(to_milliseconds(otherwise)));
  }

  std::optional<Position> position(std::string_view name) {
    const auto index = number<std::uint64_t>(name);
    return index ? std::optional{Position{*index}} : std::nullopt;
  }
};

View view_called(std::string_view name, Query& query, const Sources& sources) {
  const auto id = query.text("id");
  if (auto refusal = projections::check_rows_of(sources.store, sources.log, id)) return *refusal;
  if (name == "overview") return overview(sources, query.position("before"));
  if (name == "search")
    return search_view(sources, trimmed(query.text("q")), query.position("before"));
  if (name == "message") return message_view(sources, MessageId{id});
  if (name == "council") return council_view(sources, MessageId{id});
  if (name == "change") return change_view(sources, id);
  if (name == "agent") return agent_view(sources, AgentId{id});
  if (name == "fleet") {
    return fleet_view(sources, {.fleet = FleetId{id},
                                .from = query.time("from", Time::min()),
                                .to = query.time("to", Time::max())});
  }
  if (name == "run") {
    return run_view(sources, {.run = RunId{id},
                              .step = query.number<std::uint64_t>("step"),
                              .task = TaskId{query.text("task")}});
  }
  if (name == "claims") return claims_view(sources);
  if (name == "letters")
    return letters_view(sources, query.position("before"), query.position("letter"));
  if (name == "audit") return JsonObject{};
  return refuse(Refusal::not_found, "there is no such view");
}

Outcome<mcp::Job::Work> prepare_why_view(const mcp::Call& call) {
  return mcp::Job::Work{
      [&log = call.services.log, environment = call.services.worker_settings.environment,
       folder = call.arguments.get<std::string>("repository"),
       subject = call.arguments.get<std::string>("subject")](const mcp::Job::Client& /*client*/) {
        return why_view(log, environment, folder, subject);
      }};
}

/// A rule's no is not the listener's failure.
http::Response response_to_action(const mcp::Answer& answer) {
  if (answer) return http::json_response(200, *answer);
  const auto& refusal = answer.refusal();
  const auto usual = bridges::status_of(refusal);
  const bool is_ruling = usual == 500 && refusal.code != Refusal::machine_failure &&
                         refusal.code != Refusal::outcome_unknown &&
                         refusal.code != Refusal::replica_diverged;
  return http::json_response(is_ruling ? 409 : usual,
                             object_of({{"error", refusal.message}, {"code", refusal.code.name}}));
}

/// Nothing, and the request is answered, unless its body is JSON.
std::optional<Json> json_in(const RouteRequest& routed) {
  if (routed.request.media_type() != http::json_type) {
    routed.reply->send(http::error_response(415, "the Content-Type must be application/json"));
    return std::nullopt;
  }
  auto body = parse_json(routed.request.body);
  if (body) return std::optional<Json>{std::in_place, std::move(*body)};
  routed.reply->send(http::error_response(400, body.error()));
  return std::nullopt;
}

}  // namespace

Page::Page(mcp::ToolExecutor& executor, const bridges::Tokens& tokens, bool ticket_may_act)
    : executor_{executor},
      tokens_{tokens},
      ticket_may_act_{ticket_may_act},
      auditor_{executor.services().log, executor.services().worker_settings.environment,
               executor.jobs()} {}

bridges::Routes Page::routes() {
  const auto at = [this](std::string_view path, auto handler) {
    return bridges::Route{.path = path,
                          .methods = {"GET"},
                          .access = bridges::Route::Access::page,
                          .handle = std::bind_front(handler, this)};
  };
  const auto taking = [this](std::string_view path, auto handler) {
    return bridges::Route{.path = path,
                          .methods = {"POST"},
                          .access = bridges::Route::Access::page,
                          .most_body_bytes = limits::page_action_bytes,
                          .handle = std::bind_front(handler, this)};
  };
  return {at("", &Page::show),
          at("/web/news", &Page::await_change),
          at("/web/proof", &Page::give_proof),
          {.path = "/web/invitation",
           .methods = {"GET", "POST"},
           .access = bridges::Route::Access::invitation,
           .most_body_bytes = Invitation::most_answer_bytes,
           .handle = std::bind_front(&Page::serve_invitation, this)},
          taking("/web/challenge", &Page::take_ballot),
          taking("/web/ballot", &Page::take_ballot),
          at("/web/why", &Page::give_why_view),
          at("/web/cost", &Page::give_cost_view),
          at("/web/*", &Page::give_view),
          taking("/web/act/*", &Page::take_action)};
}

http::Response Page::response(unsigned status) {
  return {.status = status,
          .headers = {{"Content-Type", "text/html; charset=utf-8"},
                      {"Content-Security-Policy",
                       content_security_policy() + "; frame-ancestors 'none'"},
                      // A page that opens this one keeps no hold on its window.
                      {"Cross-Origin-Opener-Policy", "same-origin"}},
          .body = live_document()};
}

void Page::show(const RouteRequest& routed) const {
  if (!routed.request.parameter("token")) {
    routed.reply->send(response(200));
    return;
  }
  // Whichever secret came, script/ticket.js is given only the ticket that reads. A cookie will not
  // do, since a browser gives it to every port of the host.
  routed.reply->send(
      {.status = 303,
       .headers = {
           {"Location", "./?ticket=" + tokens_.operators_ticket(bridges::Tokens::page_scope())}}});
}

void Page::give_view(const RouteRequest& routed) {
  executor_.commit();
  routed.reply->send(bridges::response_to(view_for(routed)));
}

void Page::give_why_view(const RouteRequest& routed) {
  const Query query{.request = routed.request};
  give_slow_view(
      routed, {.prepare = prepare_why_view},
      object_of({{"repository", query.text("repository")}, {"subject", trimmed(query.text("q"))}}));
}

void Page::give_cost_view(const RouteRequest& routed) {
  executor_.commit();
  give_slow_view(routed, {.prepare = prepare_cost_view},
                 object_of({{"by", Query{.request = routed.request}.text("by")}}));
}

/// Git's blame can take minutes, during which the listener must serve others.
void Page::give_slow_view(const RouteRequest& routed, mcp::Job job, JsonObject arguments) {
  const auto reply = [this, principal = routed.principal,
                      end = executor_.services().log.read().end(),
                      send = answering(routed)](mcp::Answer view) {
    if (view) *view = framed(std::move(*view), principal, end);
    send(std::move(view));
  };
  bridges::submit(executor_, {.handler = job, .reply = reply, .arguments = std::move(arguments)});
}

void Page::take_action(const RouteRequest& routed) const {
  const auto& reply = routed.reply;
  if (!may_act(routed.principal)) {
    reply->send(http::error_response(
        403, "this link only reads; `meshledger serve --act` prints one that can act"));
  } else if (auto request = json_in(routed)) {
    act(executor_, routed.segment(2), std::move(*request),
        [reply](const mcp::Answer& answer) { reply->send(response_to_action(answer)); });
  }
}

void Page::take_ballot(const RouteRequest& routed) const {
  const auto step = routed.segment(1) == "challenge" ? challenge_for_ballot : cast_ballot;
  if (auto request = json_in(routed))
    routed.reply->send(response_to_action(step(executor_, std::move(*request))));
}

void Page::serve_invitation(const RouteRequest& routed) const {
  const auto& ledger = executor_.services().log.folder();
  if (routed.request.method == "GET") {
    routed.reply->send(bridges::response_to(read_invitation(ledger, routed.principal)));
  } else if (const auto request = json_in(routed)) {
    routed.reply->send(bridges::response_to(answer_invitation(ledger, routed.principal, *request)));
  }
}

bool Page::may_act(const bridges::Principal& principal) const {
  return !principal.ticket_scope ||
         (ticket_may_act_ && principal.ticket_scope == bridges::Tokens::acting_scope());
}

mcp::Answer Page::view_for(const RouteRequest& routed) {
  const auto& request = routed.request;
  const auto& services = executor_.services();
  // Taken first, so that whatever the view lacks is news to whoever waits from here on.
  const auto end = services.log.read().end();
  const auto& name = request.target.path.back();
  Query query{.request = request};
  const Sources sources{
      .log = services.log, .store = services.store, .worker_settings = services.worker_settings};
  auto view = view_called(name, query, sources);
  if (query.fault) return *query.fault;
  if (!view) return view;

  if (name == "audit" && request.parameter("again")) auditor_.begin();
  if (name == "overview") auditor_.begin_if_cheap();
  if (name == "audit" || name == "overview") set_member(*view, "audit", auditor_.state());
  if (may_act(routed.principal))
    add_offers(*view, mesh::History{services.log.read()}, query.text("id"),
               TaskId{query.text("task")});
  add_voting(*view, name, sources, MessageId{query.text("id")});
  return framed(std::move(*view), routed.principal, end);
}

JsonObject Page::framed(JsonObject view, const bridges::Principal& principal, Position end) const {
  const auto& log = executor_.services().log;
  return object_of({{"now", log.now()},
                    {"may_act", may_act(principal)},
                    {"events", end.index},
                    {"may_be_stale", log.staleness()}},
                   std::move(view));
}

void Page::await_change(const RouteRequest& routed) {
  const auto known = Query{.request = routed.request}.position("events");
  const auto wait = [known](const mcp::Call& /*call*/) {
    return mcp::Wait{.until =
                         [known](const mesh::History& history) {
                           return mcp::Wait::over_if(history.end() != known);
                         },
                     .longest = limits::page_refresh,
                     .activity = "",
                     .answer = [] { return JsonObject{}; }};
  };
  bridges::submit(executor_, {.handler = mcp::Query{wait},
                              .reply = answering(routed),
                              .cancelled = routed.reply->watch_for_disconnect()});
}

void Page::give_proof(const RouteRequest& routed) const {
  executor_.commit();
  const auto& log = executor_.services().log;
  const MessageId id{Query{.request = routed.request}.text("id")};
  if (!mesh::History{log.read()}.has(mesh::keys::message(id))) {
    routed.reply->send(http::error_response(404, "there is no such council or message"));
    return;
  }
  approvals::CheckpointSigner checkpoint_signer{
      settings::keys_folder(executor_.services().worker_settings.environment), log};
  const auto disposition =
      fmt::format(R"(attachment; filename="{}.proof.json")", http::encoded(short_form(id.str())));
  routed.reply->send({.headers = {{"Content-Type", std::string{http::json_type}},
                                  {"Content-Disposition", disposition}},
                      .body = approvals::make_proof(checkpoint_signer, id, Reading::with_text)});
}

}  // namespace meshledger::web
