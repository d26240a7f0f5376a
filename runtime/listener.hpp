#pragma once

#include <string_view>

#include "eventlog/lines.hpp"
#include "runtime/runtime.hpp"

namespace meshledger::runtime {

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

}  // namespace meshledger::runtime
