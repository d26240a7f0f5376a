#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/os/file.hpp"

/// Falsified ledgers, each with what the verifier must find. corpus/README.md gives their form.
namespace meshledger::inspect::corpus {

struct Result {
  /// `caught`, `anomaly` or `undetectable` for a case, and else `baseline` or `coverage`.
  std::string group;
  std::string id;
  /// How it went otherwise than it should.
  std::optional<std::string> failure{};
};

/// Verifies both baselines, runs every case, and looks for a case of every check.
std::vector<Result> run(const Path& folder);

/// The failures, and then each group's count. Safe to print.
std::string text_of(const std::vector<Result>& results);
/// A suite for each group.
std::string junit_of(const std::vector<Result>& results);

}  // namespace meshledger::inspect::corpus
