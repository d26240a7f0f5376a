#include "eventlog/follower.hpp"

#include <sys/inotify.h>

#include "schema/limits.hpp"

namespace meshledger::eventlog {

Follower::Follower(const Log& log)
    : notifications_{inotify_init1(IN_CLOEXEC | IN_NONBLOCK)},
      is_subscribed_{inotify_add_watch(descriptor(), Log::file_in(log.folder()).c_str(),
                                       IN_CLOSE_NOWRITE) >= 0} {
  log.follow_stream();
}

Duration Follower::poll_timeout() const {
  return is_subscribed_ ? limits::follow_poll : limits::fallback_poll;
}

void Follower::clear() const {
  std::string discarded;
  if (is_subscribed_) notifications_.read_ready(discarded);
}

}  // namespace meshledger::eventlog
