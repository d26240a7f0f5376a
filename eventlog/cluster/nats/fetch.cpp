#include "eventlog/cluster/nats/fetch.hpp"

#include <algorithm>
#include <optional>

#include "schema/limits.hpp"

namespace meshledger::nats {
namespace {

std::string data_of(const Message& message) {
  return {natsMsg_GetData(message.get()),
          static_cast<std::size_t>(natsMsg_GetDataLength(message.get()))};
}

/// Each request goes to a server at random. One that trails says that it has no such message, and
/// one that is frozen says nothing, so what is missing is asked for again.
class Fetch {
 public:
  Fetch(Connection& connection, const std::string& stream, std::uint64_t first, std::size_t count)
      : connection_{connection},
        inbox_{connection.borrow_inbox()},
        subject_{"$JS.API.DIRECT.GET." + stream},
        first_{first},
        messages_(count),
        missing_{count} {}

  std::vector<std::string> run(Instant deadline) {
    ask(missing_, 1);
    for (auto silence = limits::fetch_silence;;) {
      const bool was_answered = receive(silence);
      if (missing_ == 0 || Instant::clock::now() >= deadline) break;
      // Sparingly, since the silence may be that of a slow network.
      if (!was_answered) silence = std::min(4 * silence, limits::cluster_server_timeout);
      constexpr std::size_t most_copies = 3;
      ask(limits::repeated_requests,
          std::clamp<std::size_t>(limits::repeated_requests / missing_, 1, most_copies));
    }
    std::vector<std::string> found;
    for (auto& message : messages_) {
      if (!message) break;
      found.push_back(*std::move(message));
    }
    return found;
  }

 private:
  void ask(std::size_t most, std::size_t copies) {
    awaited_ = 0;
    for (std::size_t index = 0; index < messages_.size() && awaited_ < most; ++index) {
      for (std::size_t copy = 0; !messages_[index] && copy < copies; ++copy, ++awaited_) {
        natsConnection_PublishRequestString(connection_.get(), subject_.c_str(),
                                            inbox_.subject.c_str(),
                                            fmt::format(R"({{"seq":{}}})", first_ + index).c_str());
      }
    }
  }

  /// Returns whether any answer came.
  bool receive(Duration silence) {
    bool was_answered = false;
    while (missing_ > 0) {
      // Once all have answered, a server that trails is given just a moment.
      const auto answer = next_message(inbox_.answers, awaited_ > 0 ? silence : Duration{1});
      if (!answer) break;
      if (natsMsg_GetSubject(answer.get()) != inbox_.subject) continue;
      was_answered = true;
      if (awaited_ > 0) --awaited_;
      const auto index = sequence_of(answer).value_or(0) - first_;
      if (index >= messages_.size() || messages_[index]) continue;
      messages_[index] = data_of(answer);
      --missing_;
    }
    return was_answered;
  }

  const Connection& connection_;
  Connection::Inbox inbox_;
  std::string subject_;
  std::uint64_t first_;
  std::vector<std::optional<std::string>> messages_;
  std::size_t missing_;
  std::size_t awaited_ = 0;
};

bool is_at(const Message& delivery, std::uint64_t sequence) {
  jsMsgMetaData* found = nullptr;
  natsMsg_GetMetaData(&found, delivery.get());
  const Handle<jsMsgMetaData, jsMsgMetaData_Destroy> metadata{found};
  return metadata && metadata->Sequence.Stream == sequence;
}

}  // namespace

std::vector<std::string> fetch(Connection& connection, const std::string& stream,
                               std::uint64_t first, std::size_t count, Instant deadline) {
  return Fetch{connection, stream, first, count}.run(deadline);
}

std::uint64_t consume(Connection& connection, const std::string& stream, const std::string& subject,
                      std::uint64_t first, std::uint64_t count,
                      const std::function<void(const std::string&)>& take) {
  jsSubOptions options{};
  jsSubOptions_Init(&options);
  options.Stream = stream.c_str();
  options.Config.DeliverPolicy = js_DeliverByStartSequence;
  options.Config.OptStartSeq = first;
  options.Config.AckPolicy = js_AckNone;
  options.Config.MemoryStorage = true;
  options.Config.FlowControl = true;
  options.Config.Heartbeat = std::chrono::nanoseconds{limits::usual_cluster_timeout}.count();
  natsSubscription* made = nullptr;
  if (js_SubscribeSync(&made, connection.jetstream(), subject.c_str(), nullptr, &options,
                       nullptr) != NATS_OK)
    return 0;
  const auto deliveries = connection.adopt(made);

  std::uint64_t taken = 0;
  for (; taken < count; ++taken) {
    const auto delivery = next_message(deliveries.get(), limits::cluster_server_timeout);
    if (!delivery || !is_at(delivery, first + taken)) break;
    take(data_of(delivery));
  }
  return taken;
}

}  // namespace meshledger::nats
