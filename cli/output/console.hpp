#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "platform/formats/json/json_fwd.hpp"
#include "platform/os/file.hpp"
#include "platform/os/reporting.hpp"

namespace meshledger::cli {

/// For text that is already safe to show.
void print(std::string_view text);
/// For what counts as delivered once it is written. It also throws if nobody reads.
void hand_over(std::string_view text);
/// Indented, and with nothing in it that could steer a terminal.
void print_json(const Json& json);
/// One line on standard error.
void warn(const std::string& message);

/// Throws if there is more than `most` bytes.
std::string read_standard_input(std::size_t most);

/// Becomes readable on the first SIGTERM or SIGINT, so that a command can end in good order. A
/// second signal ends the process at once.
const Descriptor& interruption();

/// Waits for `timeout`, or until `news` can be read. False, at once, if `interrupt` can be read or
/// standard output has lost its reader.
bool wait_while_wanted(const Descriptor& interrupt, Duration timeout, int news = -1);

/// On standard error: a bar if that is a terminal, and otherwise a line every few seconds.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view label, std::string_view units = "events");
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Must not outlive the bar.
  Progress progress();

 private:
  void draw(std::uint64_t done, std::uint64_t total);
  void note(std::uint64_t done, std::uint64_t total);

  std::string label_;
  std::string units_;
  bool is_drawn_ = false;
  Instant last_line_ = Instant::clock::now();
};

}  // namespace meshledger::cli
