#pragma once

#include "schema/events/fleets.hpp"

namespace meshledger {

/// The cost is known if either's is.
inline Usage operator+(const Usage& one, const Usage& other) {
  Usage sum{.input_tokens = one.input_tokens + other.input_tokens,
            .output_tokens = one.output_tokens + other.output_tokens};
  if (one.cost || other.cost) sum.cost = one.cost.value_or(0) + other.cost.value_or(0);
  return sum;
}

}  // namespace meshledger
