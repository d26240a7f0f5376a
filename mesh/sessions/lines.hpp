#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "schema/events/sessions.hpp"

/// A file's lines as the record of edits knows them. Stored fingerprints depend on these functions,
/// so they must never change. docs/reference/log-format.md specifies them.
namespace meshledger::mesh {

/// What reindenting leaves of a line: it has no white space but one space between two words.
std::string essence_of(std::string_view line);

/// A file between two edges, which count as lines. So a line's index is its number.
struct Lines {
  static constexpr Fingerprint edge = 0;

  explicit Lines(std::string_view content = {});

  std::size_t size() const { return fingerprints.size(); }

  Fingerprints fingerprints{edge};
  std::vector<std::string> essences{""};
};

}  // namespace meshledger::mesh
