#include "eventlog/cluster/feed.hpp"

#include <algorithm>

#include "eventlog/cluster/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {

Feed::Tail Feed::catch_up(Instant deadline, const Progress& progress) {
  // Before the stream is asked, or another process might take the replica past the answer.
  const auto mark = log_.read().mark();
  const auto last = stream_.last_sequence(deadline);
  if (last < mark.sequence) {
    throw Diverged{fmt::format("it has applied {} messages of its stream, which now has only {}",
                               mark.sequence, last)};
  }
  // Servers that all lost power may have lost their last messages, and taken others since.
  if (const auto disruptions = stream_.disruptions();
      confirmed_at_ != disruptions && mark.sequence > 0) {
    if (author_of(stream_.message_at(mark.sequence), mark.sequence) != mark.author) {
      throw Diverged{
          fmt::format("message {} of its stream is not the one that it applied", mark.sequence)};
    }
    confirmed_at_ = disruptions;
  }
  return read_to(last, progress);
}

Feed::Tail Feed::read_to(Sequence last, const Progress& progress) {
  const std::scoped_lock lock{mutex_};
  if (auto mark = log_.read().mark(); mark.sequence > assembler_.mark().sequence)
    assembler_ = Assembler{std::move(mark)};
  if (last > assembler_.mark().sequence) read_on(last, progress);
  const auto& [sequence, author] = assembler_.mark();
  return {.sequence = sequence,
          .open_author = assembler_.is_open() ? std::optional{author} : std::nullopt};
}

void Feed::read_on(Sequence last, const Progress& progress) {
  std::vector<ReceivedCommit> arrivals;
  std::size_t bytes = 0;
  const auto take = [&](const std::string& message) {
    if (auto commit = assembler_.take(message))
      arrivals.push_back({.commit = *std::move(commit), .mark = assembler_.mark()});
    bytes += message.size();
    if (bytes < limits::replication_step_bytes && assembler_.mark().sequence < last) return;
    store(std::exchange(arrivals, {}));
    bytes = 0;
    progress(assembler_.mark().sequence, last);
  };
  try {
    stream_.read(assembler_.mark().sequence + 1, last, take);
  } catch (const std::exception&) {
    assembler_ = Assembler{};
    store(arrivals);
    throw;
  }
}

void Feed::store(std::span<const ReceivedCommit> arrivals) {
  if (arrivals.empty()) return;
  try {
    auto batch = log_.write();
    const auto is_applied = [applied = batch.mark().sequence](const ReceivedCommit& arrival) {
      return arrival.mark.sequence <= applied;
    };
    arrivals = {std::ranges::find_if_not(arrivals, is_applied), arrivals.end()};
    if (arrivals.empty()) return;
    extend(batch, arrivals);
    std::move(batch).commit();
  } catch (const Diverged&) {
    if (arrivals.size() == 1) throw;
    store(arrivals.first(arrivals.size() / 2));
    store(arrivals.subspan(arrivals.size() / 2));
  }
}

}  // namespace meshledger::eventlog
