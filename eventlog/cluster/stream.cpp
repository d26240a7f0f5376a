#include "eventlog/cluster/stream.hpp"

#include <algorithm>
#include <limits>
#include <thread>

#include "eventlog/cluster/connection.hpp"
#include "eventlog/cluster/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

using Kind = Stream::Reply::Kind;

std::optional<Sequence> sequence_of(const nats::Message& message) {
  return from_decimal<Sequence>(nats::header_of(message, "Nats-Sequence"));
}

Stream::Reply failure_of(natsStatus status, jsErrCode code) {
  const auto reason = nats::reason_for(status);
  if (code == JSStreamWrongLastSequenceErr) {
    // The server says "wrong last sequence: 41", and has the number in no field of its own.
    if (const auto last = from_decimal<Sequence>(reason.substr(reason.rfind(' ') + 1)))
      return {.kind = Kind::outdated, .last = *last};
  }
  if (status == NATS_NO_RESPONDERS) {
    return {.kind = Kind::undelivered,
            .trouble = "it has no leader, as when most of its servers are down, or it is gone"};
  }
  return {.kind = Kind::unanswered,
          .trouble = status == NATS_TIMEOUT ? "no quorum of its servers answers" : reason};
}

/// Consecutive messages, all asked for at once. Each request goes to any server of the stream,
/// which is sound since a message never changes. One that trails says that it has none, and one
/// that is frozen says nothing, so what is missing is asked for again.
class Fetch {
 public:
  Fetch(const nats::Connection& connection, const std::string& stream, Sequence first,
        std::size_t count)
      : connection_{connection},
        subject_{"$JS.API.DIRECT.GET." + stream},
        first_{first},
        messages_(count),
        missing_{count} {}

  /// Those before the first that is still missing at the deadline.
  std::vector<std::string> run(Instant deadline) && {
    constexpr std::size_t copies = 3;
    ask(messages_.size(), 1);
    // Requests are repeated sparingly, since the silence may be that of a slow network.
    for (auto silence = limits::cluster_rest / 2; true;
         ask(limits::parts_per_fetch / 4, missing_ < limits::parts_per_fetch / 16 ? copies : 1)) {
      const auto before = missing_;
      const auto denials = receive(silence);
      if (missing_ == 0 || Instant::clock::now() >= deadline) break;
      if (missing_ == before && denials == 0)
        silence = std::min(4 * silence, limits::server_patience);
    }
    messages_.erase(std::ranges::find(messages_, std::string{}), messages_.end());
    return std::move(messages_);
  }

 private:
  void ask(std::size_t most, std::size_t copies) {
    awaited_ = 0;
    for (std::size_t index = 0; index < messages_.size() && awaited_ < most; ++index) {
      for (std::size_t copy = 0; messages_[index].empty() && copy < copies; ++copy, ++awaited_) {
        natsConnection_PublishRequestString(connection_.get(), subject_.c_str(), inbox_.c_str(),
                                            fmt::format(R"({{"seq":{}}})", first_ + index).c_str());
      }
    }
  }

  /// Returns how many answers held no message.
  std::size_t receive(Duration silence) {
    std::size_t denials = 0;
    while (missing_ > 0) {
      // After all answers a lagging server is given a moment, and no more.
      const auto answer = nats::next_message(answers_.get(), awaited_ > 0 ? silence : Duration{1});
      if (!answer) break;
      if (awaited_ > 0) --awaited_;
      const auto index = sequence_of(answer).value_or(0) - first_;
      if (index >= messages_.size()) {
        ++denials;
      } else if (messages_[index].empty()) {
        keep(index, answer);
      }
    }
    return denials;
  }

  void keep(std::size_t index, const nats::Message& answer) {
    const auto bytes = static_cast<std::size_t>(natsMsg_GetDataLength(answer.get()));
    if (bytes == 0)
      throw Diverged{fmt::format("message {} of its stream is empty", first_ + index)};
    messages_[index].assign(natsMsg_GetData(answer.get()), bytes);
    --missing_;
  }

  const nats::Connection& connection_;
  std::string subject_;
  std::string inbox_ = "_INBOX." + fresh_uuid();
  nats::Subscription answers_ = connection_.subscribe(inbox_);
  Sequence first_;
  std::vector<std::string> messages_;
  std::size_t missing_;
  std::size_t awaited_ = 0;
};

}  // namespace

std::string Stream::news_subject_of(const std::string& stream) {
  return fmt::format("meshledger.{}.news", stream);
}

Stream::Reply Stream::publish(std::string_view message, Sequence after, Duration patience) {
  const auto server = connection();
  if (!server->is_up()) {
    return {.kind = Kind::undelivered, .trouble = "none of its servers can be reached"};
  }
  jsPubOptions options{};
  jsPubOptions_Init(&options);
  options.MaxWait = patience.count();
  options.ExpectLastSeq = after;
  // An expected last sequence of 0 is not checked at all.
  options.ExpectNoMessage = after == 0;

  jsPubAck* answer = nullptr;
  jsErrCode code{};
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
    const auto reply = publish("", never, limits::server_patience);
    if (reply.kind == Kind::outdated) return reply.last;
    if (Instant::clock::now() + limits::cluster_rest >= deadline) {
      throw Unreachable{
          fmt::format("the stream {} is unavailable: {}", address_.stream, reply.trouble)};
    }
    std::this_thread::sleep_for(limits::cluster_rest);
  }
}

std::vector<std::string> Stream::fetch(Sequence first, Sequence last, Instant deadline) {
  const auto count = std::min(last + 1 - first, limits::parts_per_fetch);
  auto messages = Fetch{*connection(), address_.stream, first, count}.run(deadline);
  if (messages.empty()) {
    throw Unreachable{
        fmt::format("no server of the stream {} gives its message {}", address_.stream, first)};
  }
  return messages;
}

void Stream::listen(const std::function<void(std::optional<Sequence>)>& hear, Duration silence,
                    const std::stop_token& stop) {
  const auto server = connection();
  const auto news = server->subscribe(news_subject_of(address_.stream));
  const std::stop_callback wake{stop, [&news] { natsSubscription_Unsubscribe(news.get()); }};
  std::optional<Sequence> latest;
  while (natsSubscription_IsValid(news.get())) {
    hear(std::exchange(latest, std::nullopt));
    for (auto item = nats::next_message(news.get(), silence); item;
         item = nats::next_message(news.get(), {}))
      latest = std::max(latest, sequence_of(item));
  }
}

bool Stream::is_connected() {
  const std::unique_lock lock{mutex_, std::try_to_lock};
  return lock && connection_ && connection_->is_up();
}

std::size_t Stream::largest_message() {
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(connection()->get()));
}

std::uint64_t Stream::upsets() { return connection()->reconnections() + failures_; }

std::shared_ptr<nats::Connection> Stream::connection() {
  const std::scoped_lock lock{mutex_};
  if (connection_ && connection_->is_closed())
    failures_ += std::exchange(connection_, nullptr)->reconnections() + 1;
  if (!connection_) connection_ = std::make_shared<nats::Connection>(address_);
  return connection_;
}

}  // namespace meshledger::eventlog
