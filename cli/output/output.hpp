#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/command_line.hpp"
#include "cli/output/spool.hpp"
#include "platform/formats/json/writer.hpp"

namespace meshledger::cli {

Parameter output_parameter(std::string help, std::string placeholder = "FILE");

/// Throws if writing `file` would replace one of the ledger's own.
void require_outside(const Path& ledger, const Path& file);

/// Throws unless `folder` is new or empty.
void require_empty_folder(const Path& folder);

/// Where a long result goes: to standard output, or to a file that is replaced only by all of it.
/// Only `finish` waits for a slow reader, so no snapshot may be held then.
class Output {
 public:
  explicit Output(const std::optional<std::string>& file = std::nullopt,
                  std::uint64_t most_kept = UINT64_MAX);

  /// Must not outlive the output.
  Sink sink();
  /// Without this, a file stays as it was.
  void finish();
  /// Says on standard error that `what` was written, if it went to a regular file.
  void confirm(std::string_view what) const;

 private:
  Descriptor open(const std::optional<std::string>& file);

  std::optional<std::string> file_;
  std::optional<Replacement> replacement_;
  Spool spool_;
  std::string buffer_;
};

}  // namespace meshledger::cli
