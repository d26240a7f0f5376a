#pragma once

#include <optional>
#include <string>

#include "eventlog/file.hpp"

namespace meshledger::cli {

/// All that the program takes from its environment. A blank variable counts as unset.
struct Settings {
  /// Absent only if nothing names one, and there is no home folder.
  std::optional<Path> named_ledger;
  std::optional<std::string> token;
  /// Set for a worker.
  std::optional<Path> result_path;
  /// This program.
  Path program;

  /// Throws if there is none.
  const Path& ledger() const;
};

/// `ledger` is the value of `--ledger`, which outranks the variables.
Settings read_settings(const std::optional<std::string>& ledger);

}  // namespace meshledger::cli
