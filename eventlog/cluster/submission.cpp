#include "eventlog/cluster/submission.hpp"

#include <thread>

#include "eventlog/cluster/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

using Kind = Stream::Reply::Kind;

/// The first loss says only that the replica was behind.
constexpr unsigned losses_before_floor = 2;

}  // namespace

void Submission::run(Batch batch, const Decide& decide_again) {
  auto* current = &batch_.emplace(std::move(batch));
  while (!(current->end() == current->start() ? confirm_nothing() : offer(*current))) {
    batch_.reset();
    ++losses_;
    await_turn();
    current = &batch_.emplace(log_.write());
    decide_again(*current);
  }
}

/// A refusal, too, must rest on every write that was acknowledged before it was asked for.
bool Submission::confirm_nothing() {
  const auto applied = batch_ ? batch_->mark().sequence : 0;
  batch_.reset();
  if (has_open_commit_) {
    stream_.publish(encode(Part{.author = author_, .is_last = true}), head_,
                    limits::cluster_server_timeout);
  }
  if (losses_ > 0) return true;
  latest_seen_ = feed_.catch_up(deadline_).sequence;
  return log_.read().mark().sequence == applied;
}

bool Submission::offer(Batch& batch) {
  auto commit = commit_of(batch, batch.start(), batch.end());
  head_ = std::max(head_, batch.mark().sequence);
  if (!stream_.is_connected() || !feed_.is_history_confirmed()) {
    batch_.reset();
    feed_.catch_up(deadline_);
  }
  const auto messages = split(commit, author_, stream_.largest_message());
  for (const auto& message : messages) {
    if (!place(message, &message == &messages.back())) return false;
    ++head_;
    deadline_ = Instant::clock::now() + timeout_;
  }
  keep({.commit = std::move(commit), .mark = {.sequence = head_, .author = author_}});
  return true;
}

bool Submission::place(const std::string& message, bool ends_commit) {
  bool may_be_stored = false;
  try {
    while (true) {
      const auto reply = stream_.publish(
          message, head_, batch_ ? limits::locked_publish : limits::cluster_server_timeout);
      if (reply.kind == Kind::stored) return true;
      batch_.reset();
      may_be_stored |= reply.kind == Kind::unanswered;
      // Look, before anything is sent again. A copy that is still on its way is then no danger,
      // since only one message can ever follow `head_`.
      latest_seen_ = reply.kind == Kind::outdated ? reply.last : stream_.last_sequence(deadline_);
      if (latest_seen_ != head_)
        return may_be_stored && latest_seen_ > head_ && stream_.message_at(head_ + 1) == message;
      if (Instant::clock::now() >= deadline_)
        throw Unreachable{"the stream rejected the write: " + reply.error};
      feed_.catch_up(deadline_);
      std::this_thread::sleep_for(limits::cluster_retry_interval);
    }
  } catch (const std::runtime_error& failure) {
    if (!may_be_stored || !ends_commit) throw;
    throw InDoubt{
        fmt::format("{}; the write was sent, and may yet take effect. Check before you repeat it, "
                    "or repeat it with the same idempotency_key",
                    failure.what())};
  }
}

void Submission::keep(const ReceivedCommit& arrival) {
  try {
    if (!batch_) {
      feed_.store({&arrival, 1});
      return;
    }
    batch_->advance_mark(arrival.mark);
    std::move(*batch_).commit();
  } catch (const std::runtime_error& failure) {
    throw InDoubt{
        fmt::format("the write has taken effect in the cluster, so do not repeat it, but "
                    "this replica could not store it: {}",
                    failure.what())};
  }
}

/// A host that writes without pause would always be first, and a long decision never. So a writer
/// that keeps losing takes the floor: it publishes an empty first part, and the others wait for it.
void Submission::await_turn() {
  auto tail = await_open_commit(latest_seen_ > head_ ? feed_.read_to(latest_seen_)
                                                     : feed_.catch_up(deadline_));
  if (losses_ >= losses_before_floor) {
    const auto hand = encode(Part{.author = author_});
    auto reply = stream_.publish(hand, tail.sequence, limits::cluster_server_timeout);
    // It rests on no decision, so there is nothing to read before it is tried again.
    while (reply.kind == Kind::outdated && Instant::clock::now() < deadline_)
      reply = stream_.publish(hand, reply.last, limits::cluster_server_timeout);
    tail = await_open_commit(reply.kind == Kind::stored ? feed_.read_to(reply.last)
                                                        : feed_.catch_up(deadline_));
  }
  head_ = tail.sequence;
  has_open_commit_ = tail.open_author == author_;
}

Feed::Tail Submission::await_open_commit(Feed::Tail tail) {
  auto spoke_at = Instant::clock::now();
  for (Duration rest{1};; rest = std::min(2 * rest, limits::cluster_retry_interval)) {
    const auto now = Instant::clock::now();
    const bool is_taken = tail.open_author && tail.open_author != author_ &&
                          now < spoke_at + std::min(limits::open_commit_timeout, timeout_ / 2);
    if (!is_taken && losses_ < losses_before_floor) return tail;
    if (now >= deadline_) throw Unreachable{"other machines keep the stream busy"};
    if (!is_taken) return tail;
    std::this_thread::sleep_for(rest);
    const auto before = std::exchange(tail, feed_.catch_up(deadline_));
    if (tail.sequence != before.sequence) spoke_at = Instant::clock::now();
  }
}

}  // namespace meshledger::eventlog
