#include "bridges/routes/streams.hpp"

#include "inspect/views/event_views.hpp"
#include "mcp/tools/messages/inbox_reader.hpp"
#include "projections/project/envelope.hpp"
#include "schema/limits.hpp"

namespace meshledger::bridges {

/// What the events of one snapshot look like on a stream. Most streams want the same few.
class Streams::Frames {
 public:
  struct Frame {
    std::string text{};
    std::string fleet{};
    std::vector<AgentId> recipients{};
    MessageId message{};
    bool gives_name = false;

    bool is_for(const mcp::Subscription& wanted) const {
      if (wanted.inbox) return std::ranges::count(recipients, *wanted.inbox) > 0;
      return !wanted.fleet || wanted.fleet->str() == fleet;
    }
  };

  explicit Frames(const eventlog::Log& log) : log_{log.read()} {}

  mesh::Present present() const { return mesh::Present{log_}; }

  const Frame& at(Position position, const mcp::Subscription& wanted) {
    if (made_.size() > limits::stream_events_per_turn) made_.clear();
    const std::pair key{position, wanted.inbox.has_value()};
    if (const auto found = made_.find(key); found != made_.end()) return found->second;
    const auto event = log_.event(position, Reading::with_text);
    auto frame = wanted.inbox ? mail_in(event) : line_of(event);
    frame.gives_name = std::holds_alternative<FleetCreated>(event.body) ||
                       std::holds_alternative<AgentJoined>(event.body);
    return made_.emplace(key, std::move(frame)).first->second;
  }

 private:
  static std::string text_of(Position position, std::string_view name, const Json& data) {
    return fmt::format("event: {}\ndata: {}\nid: {}\n\n", name, to_text(data), position.index);
  }

  Frame line_of(const Event& event) const {
    const Json line = inspect::log_line_of(present(), event);
    return {.text = text_of(event.position, text_in(member_of(line, "event")), line),
            .fleet = std::string{text_in(member_of(line, "fleet_id"))}};
  }

  static Frame mail_in(const Event& event) {
    const auto* sent = std::get_if<MessageSent>(&event.body);
    if (sent == nullptr) return {};
    const auto content =
        object_of({{"type", sent->type}, {"payload", projections::payload_of(*sent)}});
    return {.text = text_of(event.position, "message",
                            object_of({{"type", "message"},
                                       {"message_id", sent->message},
                                       {"from_agent_id", sent->sender},
                                       {"payload", to_text(content)},
                                       {"timestamp", event.happened_at()}})),
            .recipients = sent->recipients,
            .message = sent->message};
  }

  eventlog::Snapshot log_;
  std::map<std::pair<Position, bool>, Frame> made_;
};

mcp::Subscription subscription_in(const http::Request& request) {
  const auto& path = request.target.path;
  if (path.front() == "inbox") return {.inbox = AgentId{path.at(1)}};
  const auto fleet = request.parameter("fleet_id");
  return {.fleet = fleet ? std::optional{FleetId{*fleet}} : std::nullopt};
}

Routes Streams::routes() {
  const auto at = [this](std::string_view path) {
    return Route{.path = path,
                 .methods = {"GET"},
                 .access = Route::Access::stream,
                 .handle = [this](const RouteRequest& routed) { open(routed); }};
  };
  return {at("/inbox/*/stream"), at("/events/stream")};
}

void Streams::open(const RouteRequest& routed) {
  const auto log = executor_.services().log.read();
  const auto& reader = routed.principal.caller;
  const auto found = resolved(subscription_in(routed.request), mesh::Present{log}, reader);
  if (!found) {
    routed.reply->send(http::error_response(400, "the name " + found.refusal().message));
    return;
  }
  const auto& wanted = *found;
  if (const auto denial = check_subscription(routed, wanted)) {
    routed.reply->send(*denial);
    return;
  }
  const auto resumed = routed.request.header("last-event-id").value_or("");
  const auto last = resumed.empty() ? log.end().index - 1 : from_decimal<std::uint64_t>(resumed);
  if (!last || *last >= log.end().index) {
    routed.reply->send(
        http::error_response(400, "Last-Event-ID is not a position in this ledger's log"));
    return;
  }

  const auto& stream = streams_.emplace_back(Stream{.wanted = wanted,
                                                    .reader = reader,
                                                    .mail_key = routed.principal.mail_key,
                                                    .reply = routed.reply,
                                                    .next = Position{*last}.next()});
  // With an id, so that a client that has had no event yet can resume too.
  const auto heartbeat = [&stream] {
    return fmt::format(":hb\nid: {}\n\n", stream.next.index - 1);
  };
  routed.reply->open_stream(heartbeat);
  routed.reply->write(":ok\n\n" + heartbeat());
  if (!watch_) watch_ = executor_.pending_calls().watch([this] { look(); });
}

Outcome<mcp::Subscription> Streams::resolved(mcp::Subscription wanted, const mesh::Present& present,
                                             const mesh::Caller& reader) const {
  const auto addresses = executor_.services().address_book(present, reader);
  if (wanted.fleet) {
    const auto fleet = addresses.fleet(wanted.fleet->str());
    if (!fleet) return fleet.refusal();
    wanted.fleet = *fleet;
  }
  if (wanted.inbox) {
    const auto owner = addresses.agent(wanted.inbox->str());
    if (!owner) return owner.refusal();
    wanted.inbox = *owner;
  }
  return wanted;
}

std::optional<http::Response> Streams::check_subscription(const RouteRequest& routed,
                                                          const mcp::Subscription& wanted) {
  const auto& principal = routed.principal;
  if (wanted.inbox ? principal.caller.check_acting_as(*wanted.inbox).has_value()
                   : principal.token.has_value())
    return http::error_response(403, "an agent's token opens only its own inbox");

  const auto open =
      static_cast<std::size_t>(std::ranges::count_if(streams_, [&](const Stream& each) {
        return each.wanted.inbox == wanted.inbox && !each.reply->is_over();
      }));
  if (open < (wanted.inbox ? limits::streams_per_inbox : most_of_log_)) return std::nullopt;
  return http::error_response(
             wanted.inbox ? 429 : 503,
             fmt::format("{} streams of this kind are open, which is the limit; close one first",
                         open))
      .with("Retry-After", "5");
}

void Streams::look() {
  Frames frames{executor_.services().log};
  const auto end = frames.present().end();
  bool is_any_behind = false;
  for (auto& stream : streams_) {
    if (stream.reply->unsent() == 0) mark_sent_as_seen(stream);
    if (stream.next == end || stream.reply->is_over()) continue;
    // An event that cannot be read ends those streams that come to it, and no others.
    mcp::guarded([&] { feed(stream, frames); },
                 [&](const Refusal& failure) {
                   executor_.services().warn(failure.message);
                   stream.reply->end_stream();
                 });
    is_any_behind |= stream.next < end && stream.reply->unsent() == 0;
  }
  streams_.remove_if([](const Stream& stream) { return stream.reply->is_over(); });
  if (streams_.empty()) watch_.reset();
  // A write that ends brings on the next turn. Passing over others' events writes nothing.
  if (is_any_behind) executor_.jobs().post([] {});
}

void Streams::mark_sent_as_seen(Stream& stream) {
  if (stream.in_flight.empty()) return;
  const mcp::InboxReader inbox_reader{executor_.services(), stream.reader, stream.mail_key,
                                      executor_.after_reply()};
  for (const auto& message : std::exchange(stream.in_flight, {})) inbox_reader.mark_seen(message);
}

void Streams::feed(Stream& stream, Frames& frames) const {
  const auto present = frames.present();
  if (!mesh::identify(present, stream.reader.key)) {
    stream.reply->end_stream();
    return;
  }
  const auto end = std::min(present.end(), {stream.next.index + limits::stream_events_per_turn});
  for (; stream.next < end && stream.reply->unsent() < limits::stream_backlog_bytes;
       stream.next = stream.next.next()) {
    const auto& frame = frames.at(stream.next, stream.wanted);
    // A stream may be opened for a name before anyone has it.
    if (frame.gives_name) {
      if (auto named = resolved(stream.wanted, present, stream.reader))
        stream.wanted = std::move(*named);
    }
    if (!frame.is_for(stream.wanted)) continue;
    stream.reply->write(frame.text);
    if (stream.wanted.inbox && stream.mail_key) stream.in_flight.push_back(frame.message);
  }
}

}  // namespace meshledger::bridges
