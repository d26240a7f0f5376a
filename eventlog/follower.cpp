#include "eventlog/follower.hpp"

#include <poll.h>
#include <sys/inotify.h>

#include "schema/limits.hpp"

namespace meshledger::eventlog {

Follower::Follower(const Log& log) : log_{log}, notifications_{inotify_init1(IN_CLOEXEC)} {
  // If the user has run out of inotify instances or watches, the slow poll is all there is.
  inotify_add_watch(notifications_.number(), Log::file_in(log.folder()).c_str(), IN_CLOSE_NOWRITE);
}

Position Follower::wait_for(Position position, Deadline deadline) const {
  while (true) {
    const auto end = log_.read().end();
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
    if (end > position || left.count() <= 0) return end;

    pollfd watch{.fd = notifications_.number(), .events = POLLIN, .revents = 0};
    if (poll(&watch, 1, static_cast<int>(std::min(left, limits::follow_poll).count())) > 0) {
      std::string discarded;
      notifications_.read_into(discarded);
    }
  }
}

}  // namespace meshledger::eventlog
