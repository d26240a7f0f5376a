#include "workers/supervision/worker_input.hpp"

#include <cerrno>

#include <unistd.h>

namespace meshledger::workers {

WorkerInput::WorkerInput(std::string_view prompt, Dialog* dialog)
    : dialog_{dialog},
      pipe_{dialog != nullptr ? Pipe::open() : Pipe{.reader = memory_file(prompt), .writer = {}}} {
  if (dialog != nullptr) pipe_.writer.make_nonblocking();
}

bool WorkerInput::send() {
  if (pipe_.writer.number() < 0) return false;
  auto& unsent = dialog_->unsent;
  const auto count =
      unsent.empty() ? 0 : write(pipe_.writer.number(), unsent.data(), unsent.size());
  const bool is_unread = count < 0 && errno != EAGAIN && errno != EINTR;
  if (count > 0) unsent.erase(0, static_cast<std::size_t>(count));
  if (!is_unread && !dialog_->is_over) return !unsent.empty();
  pipe_.writer = {};
  return false;
}

}  // namespace meshledger::workers
