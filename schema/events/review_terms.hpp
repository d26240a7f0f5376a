#pragma once

#include <string>
#include <vector>

namespace meshledger {

/// parts.fbs documents its fields.
struct ReviewTerms {
  std::vector<std::string> runtimes;
  bool operator==(const ReviewTerms&) const = default;
};

}  // namespace meshledger
