#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "schema/codec/cluster.hpp"

namespace meshledger::nats {
class Connection;
}

namespace meshledger::eventlog {

/// A message's place in the stream, from 1.
using Sequence = std::uint64_t;

/// The JetStream stream of one ledger. It connects when it is first needed, and threads may share
/// it. Whatever cannot be done by its deadline throws Unreachable.
class Stream {
 public:
  Stream(StreamAddress address, std::string subject)
      : address_{std::move(address)}, subject_{std::move(subject)} {}

  /// Where the servers tell of each message that they have stored.
  static std::string news_subject_of(const std::string& stream);

  struct Reply {
    enum class Kind : std::uint8_t {
      stored,
      /// The stream does not end where it was expected to.
      outdated,
      /// No server took it, so it will never be stored.
      undelivered,
      /// It may have been stored, or may yet be.
      unanswered,
    };

    Kind kind{};
    /// For the first two kinds: where the stream ends.
    Sequence last = 0;
    /// For the other two.
    std::string error{};
  };

  /// Sends `message` once, to be stored if the stream ends at `after`. Nothing may be published
  /// without that condition: a server of version 2.9 that restarts applies some of its old entries
  /// again, and only their conditions keep it from storing them twice.
  Reply publish(std::string_view message, Sequence after, Duration timeout);

  /// Where the stream ends, by the word of a quorum. It asks at least once.
  Sequence last_sequence(Instant deadline);

  /// Hands over these messages in order, for as long as they keep coming. They must exist.
  using Take = std::function<void(const std::string&)>;
  void read(Sequence first, Sequence last, const Take& take);
  std::string message_at(Sequence sequence);

  /// Calls `on_message` with the sequence of each new message or burst of them, and with nothing at
  /// the start and after each `silence`. Returns when it is stopped, or the connection is given up.
  void listen(const std::function<void(std::optional<Sequence>)>& on_message, Duration silence,
              const std::stop_token& stop);

  bool is_connected();
  std::size_t largest_message();
  /// Changes whenever a server may have been restarted or replaced.
  std::uint64_t disruptions();

 private:
  std::shared_ptr<nats::Connection> connection();

  StreamAddress address_;
  std::string subject_;
  std::mutex mutex_;
  std::shared_ptr<nats::Connection> connection_;
  std::atomic<std::uint64_t> failures_ = 0;
};

}  // namespace meshledger::eventlog
