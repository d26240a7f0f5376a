#include "eventlog/cluster/nats/stream.hpp"

#include <algorithm>
#include <limits>
#include <thread>

#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/nats/connection.hpp"
#include "eventlog/cluster/nats/fetch.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

using Kind = Stream::Reply::Kind;

Stream::Reply failure_of(natsStatus status, jsErrCode code) {
  const auto reason = nats::reason_for(status);
  if (code == JSStreamWrongLastSequenceErr) {
    // The server says "wrong last sequence: 41", and has the number in no field of its own.
    if (const auto last = from_decimal<Sequence>(reason.substr(reason.rfind(' ') + 1)))
      return {.kind = Kind::outdated, .last = *last};
  }
  if (status == NATS_NO_RESPONDERS) {
    return {.kind = Kind::undelivered,
            .error = "it has no leader, as when most of its servers are down, or it is gone"};
  }
  return {.kind = Kind::unanswered,
          .error = status == NATS_TIMEOUT ? "no quorum of its servers answers" : reason};
}

}  // namespace

std::string Stream::news_subject_of(const std::string& stream) {
  return fmt::format("meshledger.{}.news", stream);
}

Stream::Reply Stream::publish(std::string_view message, Sequence after, Duration timeout) {
  const auto server = connection();
  if (!server->is_up()) {
    return {.kind = Kind::undelivered, .error = "none of its servers can be reached"};
  }
  jsPubOptions options{};
  jsPubOptions_Init(&options);
  options.MaxWait = timeout.count();
  options.ExpectLastSeq = after;
  // An expected last sequence of 0 is not checked at all.
  options.ExpectNoMessage = after == 0;

  jsPubAck* answer = nullptr;
  jsErrCode code = nats::no_code;
  const auto status = js_Publish(&answer, server->jetstream(), subject_.c_str(), message.data(),
                                 static_cast<int>(message.size()), &options, &code);
  const Handle<jsPubAck, jsPubAck_Destroy> acknowledgement{answer};
  if (status == NATS_OK) return {.kind = Kind::stored, .last = acknowledgement->Sequence};
  auto reply = failure_of(status, code);
  if (reply.kind != Kind::outdated) ++failures_;
  return reply;
}

/// A leader that has been deposed answers questions for some seconds more, out of date. A publish
/// is put to the quorum, so this makes one that is sure to be turned down.
Sequence Stream::last_sequence(Instant deadline) {
  constexpr Sequence never = std::numeric_limits<std::int64_t>::max();
  while (true) {
    const auto reply = publish("", never, limits::cluster_server_timeout);
    if (reply.kind == Kind::outdated) return reply.last;
    if (Instant::clock::now() + limits::cluster_retry_interval >= deadline) {
      throw Unreachable{
          fmt::format("the stream {} is unavailable: {}", address_.stream, reply.error)};
    }
    std::this_thread::sleep_for(limits::cluster_retry_interval);
  }
}

void Stream::read(Sequence first, Sequence last, const Take& take) {
  const auto server = connection();
  const auto left = [&] { return last + 1 - first; };
  if (first <= last && left() > limits::parts_per_fetch)
    first += nats::consume(*server, address_.stream, subject_, first, left(), take);
  while (first <= last) {
    const auto messages =
        nats::fetch(*server, address_.stream, first, std::min(left(), limits::parts_per_fetch),
                    Instant::clock::now() + limits::cluster_read_timeout);
    if (messages.empty()) {
      throw Unreachable{
          fmt::format("no server of the stream {} gives its message {}", address_.stream, first)};
    }
    std::ranges::for_each(messages, take);
    first += messages.size();
  }
}

std::string Stream::message_at(Sequence sequence) {
  std::string found;
  read(sequence, sequence, [&found](const std::string& message) { found = message; });
  return found;
}

void Stream::listen(const std::function<void(std::optional<Sequence>)>& on_message,
                    Duration silence, const std::stop_token& stop) {
  const auto server = connection();
  const auto news = server->subscribe(news_subject_of(address_.stream));
  const std::stop_callback wake{stop, [&news] { natsSubscription_Unsubscribe(news.get()); }};
  std::optional<Sequence> latest;
  while (natsSubscription_IsValid(news.get())) {
    on_message(std::exchange(latest, std::nullopt));
    for (auto item = nats::next_message(news.get(), silence); item;
         item = nats::next_message(news.get(), {}))
      latest = std::max(latest, nats::sequence_of(item));
  }
}

bool Stream::is_connected() {
  const std::unique_lock lock{mutex_, std::try_to_lock};
  return lock && connection_ && connection_->is_up();
}

std::size_t Stream::largest_message() {
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(connection()->get()));
}

std::uint64_t Stream::disruptions() { return connection()->reconnections() + failures_; }

std::shared_ptr<nats::Connection> Stream::connection() {
  const std::scoped_lock lock{mutex_};
  if (connection_ && connection_->is_closed())
    failures_ += std::exchange(connection_, nullptr)->reconnections() + 1;
  if (!connection_) connection_ = std::make_shared<nats::Connection>(address_);
  return connection_;
}

}  // namespace meshledger::eventlog
