#pragma once

#include "eventlog/cluster/feed.hpp"

namespace meshledger::eventlog {

/// One write, on its way into the stream: it publishes what was decided, on the condition that the
/// stream still ends where the decision saw it end, and has it decided again until that holds.
///
/// The batch keeps the write lock for a prompt answer, so that a host's own processes take turns
/// instead of conflicting. At any error it is dropped, and the replica is fed from the commit.
class Submission {
 public:
  Submission(Log& log, Stream& stream, Feed& feed, Duration timeout)
      : log_{log}, stream_{stream}, feed_{feed}, timeout_{timeout} {}

  void run(Batch batch, const Decide& decide_again);

 private:
  /// These return whether the decision stands.
  bool confirm_nothing();
  bool offer(Batch& batch);
  /// Whether `message` is now the stream's next after `head_`.
  bool place(const std::string& message, bool ends_commit);
  void keep(const ReceivedCommit& arrival);

  void await_turn();
  Feed::Tail await_open_commit(Feed::Tail tail);

  Log& log_;
  Stream& stream_;
  Feed& feed_;
  Duration timeout_;
  Instant deadline_ = Instant::clock::now() + timeout_;
  std::string author_ = fresh_uuid();
  std::optional<Batch> batch_;
  /// Where the stream ends, for the decision at hand to stand.
  Sequence head_ = 0;
  /// Where it was last said to end.
  Sequence latest_seen_ = 0;
  unsigned losses_ = 0;
  bool has_open_commit_ = false;
};

}  // namespace meshledger::eventlog
