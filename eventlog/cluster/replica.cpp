#include "eventlog/cluster/replica.hpp"

#include <condition_variable>

#include "eventlog/cluster/errors.hpp"
#include "eventlog/cluster/nats/connection.hpp"
#include "eventlog/cluster/submission.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {

void Replica::commit(Batch batch, const Decide& decide_again) {
  try {
    Submission{log_, stream_, feed_, timeout_}.run(std::move(batch), decide_again);
    note(std::nullopt);
  } catch (const Unreachable& failure) {
    note(failure.what());
    throw Unreachable{fmt::format("{}; nothing was written", failure.what())};
  } catch (const InDoubt&) {
    note("the stream did not confirm the last write");
    throw;
  }
}

void Replica::refresh() {
  // While it is known to be cut off, one try is enough to learn whether that is over.
  const auto timeout = staleness() ? Duration{} : std::min(timeout_, limits::cluster_read_timeout);
  try {
    feed_.catch_up(Instant::clock::now() + timeout);
    note(std::nullopt);
  } catch (const std::system_error& failure) {
    note(failure.what());
  } catch (const Diverged& divergence) {
    note(divergence.what());
    throw;
  }
}

std::optional<std::string> Replica::staleness() const {
  const std::scoped_lock lock{mutex_};
  if (!error_) return std::nullopt;
  return fmt::format("this replica may be stale, and lack recent writes from other machines: {}",
                     *error_);
}

void Replica::follow_stream() {
  const std::scoped_lock lock{mutex_};
  if (tracker_.joinable()) return;
  const nats::SignalsBlocked blocked;
  tracker_ = std::jthread{std::bind_front(&Replica::track, this)};
}

void Replica::track(const std::stop_token& stop) {
  std::condition_variable_any resting;
  while (!stop.stop_requested()) {
    try {
      stream_.listen(std::bind_front(&Replica::on_message, this), limits::cluster_poll, stop);
    } catch (const std::exception& failure) {
      note(failure.what());
    }
    std::unique_lock lock{mutex_};
    resting.wait_for(lock, stop, limits::cluster_server_timeout, [] { return false; });
  }
}

void Replica::on_message(std::optional<Sequence> news) {
  if (!news || staleness()) {
    refresh();
    return;
  }
  // If the message is this host's own, its writer has the lock until the replica has it.
  std::ignore = log_.write();
  feed_.read_to(*news);
}

void Replica::note(std::optional<std::string> error) {
  const std::scoped_lock lock{mutex_};
  error_ = std::move(error);
}

}  // namespace meshledger::eventlog
