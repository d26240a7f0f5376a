#pragma once

#include <string_view>

#include "platform/os/lines.hpp"
#include "workers/runtimes/runtime.hpp"

namespace meshledger::workers {

/// Passes a worker's two streams to its runtime's adapter, a line at a time. What is not an
/// event loses its colour codes.
class OutputParser {
 public:
  /// All must outlive the parser. The dialog, if there is one, hears each event after the adapter.
  OutputParser(const Runtime& runtime, WorkerOutput& worker_output, Dialog* dialog = nullptr);

  void parse_output(std::string_view bytes);
  void parse_errors(std::string_view bytes);
  /// Parses the last line of the standard output, which needs no newline.
  void finish_output();
  /// The same for both streams.
  void finish();

 private:
  void pass_on();
  void take_stray(const LineSplitter::Line& line);
  bool is_event(std::string_view line);

  const Runtime& runtime_;
  WorkerOutput& worker_output_;
  Dialog* dialog_;
  LineSplitter output_;
  LineSplitter errors_;
};

}  // namespace meshledger::workers
