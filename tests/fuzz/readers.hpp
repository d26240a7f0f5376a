#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/ledger.hpp"

namespace meshledger::testing::fuzz {

/// Something of ours that reads a stranger's bytes.
struct Reader {
  /// Sound inputs, which the fuzzer starts from.
  std::vector<std::string> seeds;
  /// Catches only what its subject documents. Any other exception is a fault.
  std::function<void(std::string_view)> read;
};

Reader requests();
Reader records();
Reader imports();
Reader exports();
Reader proofs();
Reader checkpoints();
Reader letters();
Reader times();
Reader output();
Reader policies();
Reader projects();
Reader pushed_ballots();
Reader pull_requests();
Reader ssh_keys();
Reader ssh_signatures();
Reader passkeys();

/// A copy of the ledger that has every kind of event.
struct FrozenLedger : Ledger {
  FrozenLedger() {
    close();
    using enum std::filesystem::copy_options;
    copy(Path{MESHLEDGER_FROZEN} / "ledger", path(), recursive | overwrite_existing);
    now = log().now();
  }
};

inline void expect(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error{fmt::format("it is not true that {}", promise)};
}

/// For a subject that refuses bad input by throwing this.
template <class Complaint = std::invalid_argument>
void allowing(const auto& read) {
  try {
    read();
  } catch (const Complaint& complaint) {
    expect(*complaint.what() != '\0', "a refusal names its cause");
  }
}

}  // namespace meshledger::testing::fuzz
