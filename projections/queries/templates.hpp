#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/sqlite/sqlite.hpp"
#include "schema/events/registry.hpp"

namespace meshledger::projections {

struct TemplateRow {
  TemplateId id;
  std::string name;
  std::string description;
  /// As `agents_column` gives them.
  std::string agents;
  std::optional<Time> created_at;
  std::uint32_t version = 1;
};

/// By name, and then by version.
std::vector<TemplateRow> templates(sqlite::Database& database,
                                   const std::optional<std::string>& name);

/// A JSON array, which `spawn_fleet` would take as its `agents`.
std::string agents_column(const TemplateSaved& saved);

}  // namespace meshledger::projections
