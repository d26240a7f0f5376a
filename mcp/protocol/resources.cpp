#include "mcp/protocol/resources.hpp"

#include "mcp/tools/catalog.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

constexpr std::string_view own_inbox = "meshledger://inbox";
constexpr std::string_view subscription_key = "io.modelcontextprotocol/subscriptionId";
constexpr std::string_view media_type = "application/json";

/// What follows `meshledger://inbox/`, without its percent signs, or "" for the session's own
/// inbox. Nothing if it is no inbox.
std::optional<std::string> agent_in(std::string_view uri) {
  if (uri == own_inbox) return "";
  if (!uri.starts_with(own_inbox) || uri[own_inbox.size()] != '/') return std::nullopt;
  std::string agent;
  for (auto place = own_inbox.size() + 1; place < uri.size() && agent.size() <= limits::id_bytes;
       ++place) {
    const auto byte = uri[place] == '%' ? from_hex(uri.substr(place + 1, 2)) : std::nullopt;
    agent += byte.value_or(std::string{uri[place]});
    if (byte) place += 2;
  }
  return agent.empty() || agent.size() > limits::id_bytes ? std::nullopt : std::optional{agent};
}

Refusal no_such_resource() {
  return refuse(Refusal::not_found, "there is no such resource; see resources/templates/list");
}

void fail(const Exchange& exchange, const std::string& uri, const Refusal& refusal) {
  auto code = ErrorCode::invalid_params;
  if (refusal.code == Refusal::not_found && !exchange.is_modern())
    code = ErrorCode::unknown_resource;
  if (refusal.code == Refusal::machine_failure) code = ErrorCode::internal;
  exchange.fail(code, refusal.message, object_of({{"uri", uri}}));
}

JsonObject listing(std::string_view list, std::initializer_list<JsonField> inbox) {
  return object_of({{list, JsonArray{object_of({{"mimeType", media_type}}, object_of(inbox))}}});
}

JsonObject marked_as_of(const Exchange& listening, std::initializer_list<JsonField> fields = {}) {
  return object_of({{"_meta", object_of({{subscription_key, listening.id()}})}}, object_of(fields));
}

/// The agents whose inboxes the events from `start` on have changed.
std::set<AgentId> changed_inboxes(const mesh::History& history, Position start) {
  std::set<AgentId> owners;
  for (; const auto event = history.event_at(start); start = start.next()) {
    if (const auto* sent = std::get_if<MessageSent>(&event->body))
      owners.insert(sent->recipients.begin(), sent->recipients.end());
    if (const auto* ack = std::get_if<MessageAcknowledged>(&event->body)) owners.insert(ack->agent);
  }
  return owners;
}

}  // namespace

bool Resources::serve(std::string_view method, const Json& params, const Exchange& exchange) {
  const std::string uri{text_in(member_of(params, "uri"))};
  if (method == "resources/list") {
    exchange.succeed_cacheable(listing(
        "resources",
        {{"uri", own_inbox}, {"name", "inbox"}, {"description", "Your unacknowledged mail."}}));
  } else if (method == "resources/templates/list") {
    exchange.succeed_cacheable(
        listing("resourceTemplates",
                {{"uriTemplate", fmt::format("{}/{{agent_id}}", own_inbox)},
                 {"name", "inbox of an agent"},
                 {"description", "An agent's unacknowledged mail, by its id or name."}}));
  } else if (method == "resources/read") {
    read(uri, exchange);
  } else if (method == "resources/subscribe" && !exchange.is_modern()) {
    subscribe(uri, exchange);
  } else if (method == "resources/unsubscribe" && !exchange.is_modern()) {
    subscribed_.erase(uri);
    watch_if_needed();
    exchange.succeed({});
  } else if (method == "subscriptions/listen" && exchange.is_modern()) {
    listen(member_at(params, {"notifications", "resourceSubscriptions"}), exchange);
  } else {
    return false;
  }
  return true;
}

void Resources::read(const std::string& uri, const Exchange& exchange) {
  const auto agent = agent_in(uri);
  if (!agent) {
    fail(exchange, uri, no_such_resource());
    return;
  }
  const auto reply = [uri, exchange](const Answer& mail) {
    if (!mail) {
      fail(exchange, uri, mail.refusal());
      return;
    }
    const auto content =
        object_of({{"uri", uri}, {"mimeType", media_type}, {"text", to_text(*mail)}});
    exchange.succeed_uncached(object_of({{"contents", JsonArray{content}}}));
  };
  // It is listed for all, and a host may read it as it starts.
  if (agent->empty() && is_nobody_yet()) {
    reply(object_of({{"messages", JsonArray{}}, {"note", "You have no inbox until join_fleet."}}));
    return;
  }
  executor_.submit({.tool = *find_tool("wait_for_message"),
                    .arguments = object_of(
                        {{"timeout_ms", 0}, {"agent_id", agent->empty() ? std::nullopt : agent}}),
                    .reply = reply,
                    .services = &services_});
}

bool Resources::is_nobody_yet() const {
  executor_.catch_up();
  const auto credentials = services_.keyring.identify(mesh::History{services_.log.read()});
  return credentials && !credentials->caller.key;
}

void Resources::subscribe(const std::string& uri, const Exchange& exchange) {
  executor_.catch_up();
  if (const auto refusal = check_subscription(uri, 0)) {
    fail(exchange, uri, *refusal);
    return;
  }
  subscribed_.insert(uri);
  watch_if_needed();
  exchange.succeed({});
}

void Resources::listen(const Json& wanted, const Exchange& exchange) {
  executor_.catch_up();
  cancel(exchange.id());
  if (listeners_.size() >= limits::subscriptions) {
    exchange.fail(
        ErrorCode::invalid_params,
        fmt::format("a session may have at most {} subscriptions open", limits::subscriptions));
    return;
  }
  Uris uris;
  for (const auto& item : items_in(wanted)) {
    std::string uri{text_in(item)};
    if (!check_subscription(uri, uris.size())) uris.insert(std::move(uri));
  }
  const auto accepted =
      uris.empty() ? JsonObject{}
                   : object_of({{"resourceSubscriptions", std::vector(uris.begin(), uris.end())}});
  listeners_.emplace(to_text(exchange.id()),
                     Listener{.exchange = exchange, .uris = std::move(uris)});
  watch_if_needed();
  exchange.notify("notifications/subscriptions/acknowledged",
                  marked_as_of(exchange, {{"notifications", accepted}}));
}

void Resources::cancel(const Json& id) {
  if (const auto listener = listeners_.extract(to_text(id))) listener.mapped().exchange.abandon();
  watch_if_needed();
}

void Resources::close() {
  for (const auto& [id, listener] : std::exchange(listeners_, {}))
    listener.exchange.succeed(marked_as_of(listener.exchange));
}

Outcome<AgentId> Resources::owner_of(const mesh::Present& present, const std::string& uri) const {
  const auto name = agent_in(uri);
  if (!name) return no_such_resource();
  const auto credentials = services_.keyring.identify(present);
  if (!credentials) return credentials.refusal();
  const auto& caller = credentials->caller;
  if (name->empty() && !caller.key) return refuse(Refusal::not_joined, "call join_fleet first");
  auto owner =
      name->empty() ? caller.actor.id : services_.address_book(present, caller).agent(*name);
  const auto refusal = owner ? caller.check_acting_as(*owner) : std::nullopt;
  return refusal ? *refusal : owner;
}

std::optional<Refusal> Resources::check_subscription(const std::string& uri,
                                                     std::size_t besides) const {
  auto count = subscribed_.size() + besides;
  for (const auto& [id, listener] : listeners_) count += listener.uris.size();
  if (count >= limits::subscriptions)
    return refuse(Refusal::busy, "a session follows at most {} inboxes", limits::subscriptions);
  // A host may subscribe as it starts, before its model has joined.
  if (uri == own_inbox) return std::nullopt;
  const auto owner = owner_of(mesh::Present{services_.log.read()}, uri);
  return owner ? std::nullopt : std::optional{owner.refusal()};
}

void Resources::watch_if_needed() {
  if (subscribed_.empty() && listeners_.empty()) {
    watch_.reset();
  } else if (!watch_) {
    watch_ = executor_.pending_calls().watch([this] { report_changes(); });
    next_ = services_.log.read().end();
  }
}

void Resources::report_changes() {
  const auto log = services_.log.read();
  const mesh::Present present{log};
  const auto changed = changed_inboxes(present, std::exchange(next_, log.end()));
  if (changed.empty()) return;

  constexpr std::string_view updated = "notifications/resources/updated";
  const auto has_changed = [&](const std::string& uri) {
    const auto owner = owner_of(present, uri);
    return owner && changed.contains(*owner);
  };
  for (const auto& uri : subscribed_) {
    if (has_changed(uri)) send_(notification(updated, object_of({{"uri", uri}})));
  }
  for (const auto& [id, listener] : listeners_) {
    const auto& exchange = listener.exchange;
    for (const auto& uri : listener.uris) {
      if (has_changed(uri)) exchange.notify(updated, marked_as_of(exchange, {{"uri", uri}}));
    }
  }
}

}  // namespace meshledger::mcp
