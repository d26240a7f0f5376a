#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/workspace.hpp"

namespace meshledger::cli {

/// Writes the ledger as `events`, `json` or `csv`, to `file` or else to standard output.
void export_as(std::string_view format, Workspace& workspace,
               const std::optional<std::string>& file);

}  // namespace meshledger::cli
