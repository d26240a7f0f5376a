#include "workers/supervision/capture.hpp"

#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "schema/limits.hpp"

namespace meshledger::workers {

Capture::Capture(const Path& file, SecretMasker masker, Sink sink)
    : file_{Descriptor::open(file, O_WRONLY | O_CREAT | O_APPEND)},
      masker_{std::move(masker)},
      sink_{std::move(sink)} {
  pipe_.reader.make_nonblocking();
}

std::string Capture::read() {
  std::string bytes;
  if (descriptor() >= 0 && pipe_.reader.read_ready(bytes) == 0) pipe_.reader = {};
  return bytes;
}

void Capture::accept(std::string_view bytes) {
  if (!bytes.empty()) keep(masker_.pass(bytes));
}

OutputFile Capture::finish() {
  keep(masker_.finish());
  return {.bytes = size_, .digest = hasher_.finish()};
}

void Capture::keep(std::string_view bytes) {
  if (bytes.empty()) return;
  sink_(bytes);
  if (!loss_ && size_ + bytes.size() > limits::stream_file_bytes) {
    loss_ = fmt::format("the limit is {} MiB", limits::stream_file_bytes / limits::mebibyte);
  }
  if (loss_) return;
  try {
    file_.write(bytes);
    hasher_.add(bytes);
    size_ += bytes.size();
  } catch (const std::system_error& failure) {
    loss_ = failure.what();
    // Without the part of a write, so that the digest still holds.
    std::ignore = ftruncate(file_.number(), static_cast<off_t>(size_));
  }
}

}  // namespace meshledger::workers
