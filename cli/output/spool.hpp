#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "platform/os/file.hpp"

namespace meshledger::cli {

/// Stands between a writer that holds a snapshot and a reader that may pause, as `less` does. While
/// a snapshot is held, the log reuses no page. So the reader is waited for only as long as the
/// writer has worked, and what it has not taken by then is kept in a file without a name.
class Spool {
 public:
  /// `add` throws rather than keep more than `most_kept` bytes.
  Spool(Descriptor reader, std::uint64_t most_kept);

  void add(std::string_view bytes);
  /// Waits until the reader has taken all, and then `last`, or has gone.
  void drain(std::string_view last);

 private:
  bool wait_for_room();
  void pass_on(std::string_view bytes);
  void keep(std::string_view bytes);

  Descriptor reader_;
  bool is_file_;
  bool has_gone_ = false;
  Instant start_ = Instant::clock::now();
  Instant::duration waited_{};

  std::optional<Descriptor> kept_;
  std::uint64_t room_;
};

}  // namespace meshledger::cli
