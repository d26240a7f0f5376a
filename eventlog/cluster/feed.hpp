#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "eventlog/cluster/commits.hpp"
#include "eventlog/cluster/nats/stream.hpp"
#include "eventlog/log.hpp"

namespace meshledger::eventlog {

/// Brings a stream's commits into a replica, which other processes may be doing too. It takes the
/// write lock only to store what it has fetched. Threads that hold no Batch may share it.
class Feed {
 public:
  Feed(Log& log, Stream& stream) : log_{log}, stream_{stream} {}

  /// The last message that has been read. The replica has every commit up to it.
  struct Tail {
    Sequence sequence = 0;
    /// Its author, if that has more to publish.
    std::optional<std::string> open_author{};
  };

  /// Reads all that the stream has now.
  Tail catch_up(Instant deadline, const Progress& progress = ignore_progress);
  /// Reads at least as far as `last`, which the stream is known to have.
  Tail read_to(Sequence last, const Progress& progress = ignore_progress);

  /// Whether the stream is known to hold this replica's history, with no disruption since.
  bool is_history_confirmed() { return confirmed_at_ == stream_.disruptions(); }

  /// Stores those that the replica lacks, up to the first that does not fit.
  void store(std::span<const ReceivedCommit> arrivals);

 private:
  /// If it fails, the replica keeps what had arrived.
  void read_on(Sequence last, const Progress& progress);

  Log& log_;
  Stream& stream_;
  std::mutex mutex_;
  Assembler assembler_;
  std::atomic<std::uint64_t> confirmed_at_ = UINT64_MAX;
};

}  // namespace meshledger::eventlog
