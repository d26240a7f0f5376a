#include "cli/output/console.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "platform/formats/json/writer.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

/// There is nowhere to report that this failed.
void write_to_standard_error(const std::string& text) {
  std::ignore = std::fputs(text.c_str(), stderr);
}

/// Progress is told from within a snapshot, so it is left out rather than waited with.
bool standard_error_has_room() {
  pollfd room{.fd = STDERR_FILENO, .events = POLLOUT, .revents = 0};
  return poll(&room, 1, 0) > 0;
}

}  // namespace

void print(std::string_view text) {
  const bool ok =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader such as `head` has simply seen enough.
  if (!ok && errno != EPIPE) throw_errno("cannot write the output");
}

void hand_over(std::string_view text) { Descriptor::copy_of(STDOUT_FILENO).write(text); }

void print_json(const Json& json) { print(to_indented_text(json)); }

void warn(const std::string& message) {
  write_to_standard_error(fmt::format("meshledger: {}\n", printable(message)));
}

std::string read_standard_input(std::size_t most) {
  const auto input = Descriptor::copy_of(STDIN_FILENO);
  std::string text;
  while (input.read_into(text) > 0) {
    if (text.size() > most) {
      throw std::length_error{
          fmt::format("the input is too long; the limit is {} MiB", most / limits::mebibyte)};
    }
  }
  return text;
}

const Descriptor& interruption() {
  static const Descriptor event{eventfd(0, EFD_CLOEXEC)};
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { eventfd_write(event.number(), 1); };
  action.sa_flags = static_cast<int>(SA_RESETHAND) | SA_RESTART;
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
  return event;
}

bool wait_while_wanted(const Descriptor& interrupt, Duration timeout, int news) {
  std::array<pollfd, 3> watched{{{.fd = news, .events = POLLIN, .revents = 0},
                                 {.fd = interrupt.number(), .events = POLLIN, .revents = 0},
                                 {.fd = STDOUT_FILENO, .events = 0, .revents = 0}}};
  TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), static_cast<int>(timeout.count())));
  return watched[1].revents == 0 && watched[2].revents == 0;
}

ProgressBar::ProgressBar(std::string_view label, std::string_view units)
    : label_{label}, units_{units} {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) write_to_standard_error("\n");
}

Progress ProgressBar::progress() {
  const auto show = isatty(STDERR_FILENO) == 1 ? &ProgressBar::draw : &ProgressBar::note;
  return throttled(std::bind_front(show, this));
}

void ProgressBar::note(std::uint64_t done, std::uint64_t total) {
  constexpr std::chrono::seconds between_lines{3};
  const auto now = Instant::clock::now();
  if (now - last_line_ < between_lines || !standard_error_has_room()) return;
  last_line_ = now;
  warn(fmt::format("{}: {} of {} {}", label_, done, total, units_));
}

void ProgressBar::draw(std::uint64_t done, std::uint64_t total) {
  if (!standard_error_has_room()) return;
  is_drawn_ = true;
  constexpr std::uint64_t width = 30;
  const auto percent = done >= total ? 100 : done * 100 / total;
  write_to_standard_error(fmt::format("\r{} [{:<{}}] {:3}%  {}/{} {}", label_,
                                      std::string(percent * width / 100, '#'), width, percent, done,
                                      total, units_));
}

}  // namespace meshledger::cli
