#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/settings.hpp"

/// Whether this installation is fit for use. It creates no ledger, and changes none.
namespace meshledger::cli::diagnostics {

struct Finding {
  enum class Status : std::uint8_t { ok, warn, fail };

  std::string check;
  Status status = Status::ok;
  std::string detail;
  /// Present unless all is well.
  std::optional<std::string> fix{};
};

enum class Programs : std::uint8_t { are_run, are_only_found };

/// A check that rests on one that has failed is left out.
std::vector<Finding> run(const Settings& settings, Programs programs);

}  // namespace meshledger::cli::diagnostics
