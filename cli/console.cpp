#include "cli/console.hpp"

#include <cerrno>
#include <cstdio>
#include <ranges>

#include <unistd.h>

#include "eventlog/file.hpp"
#include "inspect/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

/// There is nowhere to report that this failed.
void write_to_standard_error(const std::string& text) {
  std::ignore = std::fputs(text.c_str(), stderr);
}

}  // namespace

void print(std::string_view text) {
  const bool ok =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader such as `head` has simply seen enough.
  if (!ok && errno != EPIPE) throw_errno("cannot write the output");
}

void print_json(const Json& json) {
  const auto text = to_indented_text(json);
  std::string shown;
  for (const auto line : std::views::split(text, '\n')) {
    shown += inspect::printable({line.begin(), line.end()}) + '\n';
  }
  print(shown);
}

void warn(const std::string& message) {
  write_to_standard_error(fmt::format("meshledger: {}\n", inspect::printable(message)));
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

ProgressBar::ProgressBar(std::string_view label) : label_{label} {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) write_to_standard_error("\n");
}

Progress ProgressBar::progress() {
  if (isatty(STDERR_FILENO) == 0) return unwatched;
  return throttled(std::bind_front(&ProgressBar::draw, this));
}

void ProgressBar::draw(std::uint64_t done, std::uint64_t total) {
  is_drawn_ = true;
  constexpr std::uint64_t width = 30;
  const auto percent = done >= total ? 100 : done * 100 / total;
  write_to_standard_error(fmt::format("\r{} [{:<{}}] {:3}%  {}/{} events", label_,
                                      std::string(percent * width / 100, '#'), width, percent, done,
                                      total));
}

}  // namespace meshledger::cli
