#pragma once

#include <stdexcept>
#include <utility>

#include "mesh/core/decision.hpp"

namespace meshledger::cli {

/// The command's answer is no. It ends the program with that status, and its message.
struct CommandRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The value, or else the refusal as a CommandRefused.
template <class T>
T value_or_throw(Outcome<T> outcome) {
  if (!outcome) throw CommandRefused{outcome.refusal().message};
  return std::move(*outcome);
}

}  // namespace meshledger::cli
