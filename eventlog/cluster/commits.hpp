#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "eventlog/batch.hpp"

/// From a log's events to a stream's messages, and back. Nothing here touches the network.
namespace meshledger::eventlog {

Commit commit_of(const Snapshot& log, Position start, Position end);

/// The messages that carry `commit`, for a server that takes none over `largest` bytes.
std::vector<std::string> split(const Commit& commit, const std::string& author,
                               std::size_t largest);

/// Throws Diverged if the stream's message at `sequence` is no Part.
std::string author_of(const std::string& message, std::uint64_t sequence);

/// Puts commits together from the messages of a stream, which it is given in order.
class Assembler {
 public:
  /// Begins after a message that ended a commit, or at the start.
  explicit Assembler(Mark mark = {}) : mark_{std::move(mark)} {}

  /// Returns the commit that `message` completes, if any. Throws Diverged, or NewerLedger.
  std::optional<Commit> take(const std::string& message);

  /// Where it has come to, and whose that message was.
  const Mark& mark() const { return mark_; }
  /// Whether that author has more to publish, and so has the floor.
  bool is_open() const { return next_index_ > 0; }

 private:
  Mark mark_;
  std::uint32_t next_index_ = 0;
  std::string bytes_;
};

/// A commit, and the message that ends it.
struct ReceivedCommit {
  Commit commit;
  Mark mark;
};

/// Appends them, and moves the mark. Throws Diverged unless each extends the one before, and
/// together they take the batch's tree to the last one's root. That covers the roots between, each
/// of which would cost more to compute than its event costs to store.
void extend(Batch& batch, std::span<const ReceivedCommit> arrivals);

}  // namespace meshledger::eventlog
