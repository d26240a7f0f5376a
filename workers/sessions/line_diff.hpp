#pragma once

#include <vector>

#include "schema/events/sessions.hpp"

namespace meshledger::workers {

/// For each line of the earlier version whether it is gone, and for each of the later if it is new.
struct LineDiff {
  /// A patience diff: lines that each side has just once are paired first.
  static LineDiff between(const Fingerprints& before, const Fingerprints& after);

  std::vector<bool> is_removed{};
  std::vector<bool> is_added{};
};

}  // namespace meshledger::workers
