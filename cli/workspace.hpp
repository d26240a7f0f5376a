#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/settings.hpp"
#include "mcp/desk.hpp"

namespace meshledger::cli {

/// A ledger, opened with all that serves it.
class Workspace {
 public:
  /// What to do when there is no ledger yet. A command that only reads never creates one.
  enum class IfAbsent : std::uint8_t { create, use_an_empty_one };

  /// `runtimes` come after the built-in ones.
  Workspace(const Settings& settings, IfAbsent if_absent,
            const std::vector<runtime::Runtime>& runtimes = {});

  eventlog::Log& log() { return log_; }
  projections::Store& store() { return store_; }
  mcp::Desk& desk() { return desk_; }

 private:
  Path choose_folder(const Path& ledger, IfAbsent if_absent);

  std::optional<TemporaryFolder> stand_in_;
  eventlog::Log log_;
  projections::Store store_;
  runtime::Launcher launcher_;
  mcp::Desk desk_;
};

}  // namespace meshledger::cli
