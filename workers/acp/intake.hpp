#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/os/lines.hpp"
#include "schema/limits.hpp"
#include "workers/secrets/secret_masker.hpp"

/// What is done to an agent's output before it is kept or read.
namespace meshledger::workers::acp {

/// An agent streams its words in pieces, each in a message of its own. A masker that sees only the
/// messages would miss a secret that is split between two, so this masks the words as one text.
class PieceMasker {
 public:
  explicit PieceMasker(SecretMasker masker) : masker_{std::move(masker)} {}

  /// Returns the whole lines so far.
  std::string pass(std::string_view bytes);
  /// Returns the rest.
  std::string finish();

 private:
  std::string masked_lines();
  std::string masked(std::string_view line);
  /// A last piece with the words that the masker still holds, if there are any.
  std::string end_text();

  SecretMasker masker_;
  LineSplitter lines_{limits::line_bytes};
  /// The last message of the text that is being streamed.
  Json last_piece_;
};

class FloodDetector {
 public:
  /// Counts what the agent wrote. Once that is a flood, says so in words after "the worker".
  std::optional<std::string> count(std::string_view bytes);

 private:
  Instant period_end_;
  std::size_t lines_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace meshledger::workers::acp
