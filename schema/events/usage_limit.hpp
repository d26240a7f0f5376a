#pragma once

#include <string>

#include "platform/formats/time.hpp"

namespace meshledger {

struct UsageLimit {
  std::string host;
  std::string runtime;
  Time until;
  bool operator==(const UsageLimit&) const = default;
};

}  // namespace meshledger
