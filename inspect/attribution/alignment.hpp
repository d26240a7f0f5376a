#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mesh/sessions/lines.hpp"

/// Finds the lines of a recorded edit in a later version of its file. One line proves little, since
/// anybody may write `return 0;`. So a line is found together with its neighbours.
namespace meshledger::inspect {

class IndexedFile {
 public:
  explicit IndexedFile(std::string_view content);

  const mesh::Lines& lines() const { return lines_; }
  /// The numbers of the lines that have it, in order.
  std::span<const std::size_t> places_of(Fingerprint fingerprint) const;
  /// How unlikely the line is to match by chance: more if it is long, and less if it is repeated.
  std::size_t weight_of(std::size_t line) const;

 private:
  mesh::Lines lines_;
  std::unordered_map<Fingerprint, std::vector<std::size_t>> places_;
};

/// A line of the file that the edit added.
struct Placement {
  std::size_t line = 0;
  /// If not, the edit added such a line, but too little shows that it is this one.
  bool is_sure = false;
  /// How many of its nearest neighbours are as the edit left them.
  std::size_t fit = 0;
};

struct Alignment {
  /// Each of the edit's lines is surely placed at most once.
  static Alignment of(const FileEdited& edit, const IndexedFile& file);

  std::vector<Placement> placements{};
  /// The share of the edit's lines and their neighbours that were found, and their weight.
  double coverage = 0;
  std::size_t weight = 0;
};

}  // namespace meshledger::inspect
