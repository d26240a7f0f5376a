#include "mcp/executor/jobs.hpp"

#include <sys/eventfd.h>

namespace meshledger::mcp {

Jobs::Jobs() : wakeup_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (wakeup_.number() < 0) throw_errno("cannot make an eventfd");
}

void Jobs::start(Work work) {
  const auto thread = threads_.emplace(threads_.end());
  *thread = std::jthread{[this, thread, work = std::move(work)](const std::stop_token& stop) {
    post([this, thread, handle_result = work(stop)] {
      threads_.erase(thread);
      handle_result();
    });
  }};
}

void Jobs::post(Handler handler) {
  const std::scoped_lock lock{mutex_};
  posted_.push_back(std::move(handler));
  eventfd_write(wakeup_.number(), 1);
}

void Jobs::deliver() {
  std::vector<Handler> handlers;
  {
    const std::scoped_lock lock{mutex_};
    handlers.swap(posted_);
    eventfd_t ignored = 0;
    eventfd_read(wakeup_.number(), &ignored);
  }
  for (const auto& handler : handlers) handler();
}

}  // namespace meshledger::mcp
