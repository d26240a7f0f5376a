#pragma once

#include <stdexcept>

namespace meshledger {

/// Stored bytes are not what the format promises.
struct DamagedLedger : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A later release wrote something that this one cannot read. It ends the process, because going
/// on would mean deciding without part of the history.
struct NewerLedger : std::runtime_error {
  explicit NewerLedger(const std::string& what)
      : std::runtime_error{what + "; it was written by a newer meshledger, so upgrade this one"} {}
};

}  // namespace meshledger
