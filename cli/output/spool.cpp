#include "cli/output/spool.hpp"

#include <climits>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace meshledger::cli {

Spool::Spool(Descriptor reader, std::uint64_t most_kept)
    : reader_{std::move(reader)},
      is_file_{lseek(reader_.number(), 0, SEEK_CUR) >= 0},
      room_{most_kept} {}

void Spool::add(std::string_view bytes) {
  while (!bytes.empty() && !has_gone_ && !kept_ && (is_file_ || wait_for_room())) {
    // A pipe that has room takes PIPE_BUF bytes without waiting.
    const auto piece = is_file_ ? bytes : bytes.substr(0, PIPE_BUF);
    pass_on(piece);
    bytes.remove_prefix(piece.size());
  }
  if (!bytes.empty() && !has_gone_) keep(bytes);
}

void Spool::drain(std::string_view last) {
  if (const auto kept = std::exchange(kept_, std::nullopt)) {
    lseek(kept->number(), 0, SEEK_SET);
    for (std::string piece; !has_gone_ && kept->read_into(piece) > 0; piece.clear()) pass_on(piece);
  }
  pass_on(last);
}

bool Spool::wait_for_room() {
  const auto now = Instant::clock::now();
  const auto worked = now - start_ - waited_;
  pollfd room{.fd = reader_.number(), .events = POLLOUT, .revents = 0};
  const bool has_room = poll(&room, 1, milliseconds_until(now + worked - waited_)) > 0;
  waited_ += Instant::clock::now() - now;
  return has_room;
}

void Spool::pass_on(std::string_view bytes) {
  try {
    reader_.write(bytes);
  } catch (const std::system_error& failure) {
    // A reader such as `head` has simply seen enough.
    has_gone_ = failure.code() == std::errc::broken_pipe;
    if (!has_gone_) throw std::system_error{failure.code(), "cannot write the output"};
  }
}

void Spool::keep(std::string_view bytes) {
  if (bytes.size() > room_)
    throw std::length_error{"the output is being read too slowly; send it to a file"};
  room_ -= bytes.size();
  try {
    if (!kept_) kept_ = Descriptor::open(TemporaryFolder{}.path() / "output", O_RDWR | O_CREAT);
    kept_->write(bytes);
  } catch (const std::system_error& failure) {
    throw std::system_error{
        failure.code(),
        "cannot keep the output for its slow reader; send it to a file, or set TMPDIR"};
  }
}

}  // namespace meshledger::cli
