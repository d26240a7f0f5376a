#pragma once

#include <string_view>

#include "platform/os/process.hpp"
#include "workers/runtimes/dialog.hpp"

namespace meshledger::workers {

/// A worker's standard input: a file with its prompt, or a pipe for our side of a dialog.
class WorkerInput {
 public:
  /// `dialog` may be null, and otherwise must outlive this.
  WorkerInput(std::string_view prompt, Dialog* dialog);

  /// For the worker. Close ours once it has its own.
  Descriptor& reader() { return pipe_.reader; }
  /// Writes what the pipe has room for, and closes it once the dialog is over. Returns whether
  /// more is waiting.
  bool send();

 private:
  Dialog* dialog_;
  Pipe pipe_;
};

}  // namespace meshledger::workers
