#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "platform/os/file.hpp"

namespace meshledger::mcp {

/// Work on other threads, whose results are all handled on the thread that owns this.
/// Destruction asks the work to stop, and waits for it.
class Jobs {
 public:
  using Handler = std::function<void()>;
  /// Returns what to do with its result, and does not throw.
  using Work = std::function<Handler(const std::stop_token&)>;

  Jobs();

  void start(Work work);
  std::size_t running() const { return threads_.size(); }

  /// From any thread.
  void post(Handler handler);
  /// Readable when there is something to deliver.
  int descriptor() const { return wakeup_.number(); }
  /// Runs the handlers that were posted, in order.
  void deliver();

 private:
  Descriptor wakeup_;
  std::mutex mutex_;
  std::vector<Handler> posted_;
  /// Last, so that the threads end before what they use.
  std::list<std::jthread> threads_;
};

}  // namespace meshledger::mcp
