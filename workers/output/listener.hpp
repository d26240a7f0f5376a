#pragma once

#include <string_view>

#include "platform/os/lines.hpp"
#include "workers/runtimes/runtime.hpp"

namespace meshledger::workers {

/// Passes a worker's two streams to its runtime's adapter, a line at a time.
class Listener {
 public:
  /// Both must outlive the listener.
  Listener(const Runtime& runtime, Testimony& testimony);

  void hear_output(std::string_view bytes);
  void hear_errors(std::string_view bytes);
  /// Hears the last lines, which need no newline.
  void finish();

 private:
  void pass_on();
  bool is_event(std::string_view line);

  const Runtime& runtime_;
  Testimony& testimony_;
  LineSplitter output_;
  LineSplitter errors_;
};

}  // namespace meshledger::workers
