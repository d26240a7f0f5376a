#pragma once

#include <utility>
#include <vector>

#include "schema/events.hpp"
#include "schema/refusal.hpp"

namespace meshledger {

/// The events that a command amounts to.
using Decision = Outcome<std::vector<Body>>;

template <class... Bodies>
Decision emit(Bodies... bodies) {
  std::vector<Body> events;
  (events.emplace_back(std::move(bodies)), ...);
  return events;
}

inline Decision nothing() { return std::vector<Body>{}; }

}  // namespace meshledger
