#pragma once

#include <optional>
#include <string_view>

#include "mesh/core/scope.hpp"

namespace meshledger::mesh {

struct SaveTemplate {
  /// The rule gives it its version.
  TemplateSaved saved;
};

/// Each save is a new version, one above the highest of its name. A worker that may only read
/// cannot save one, since others would launch it with their own access.
Decision decide(const RuleContext& context, const SaveTemplate& command);

/// Whether it was saved in one of the scope's repositories, or in none.
bool is_offered(const TemplateSaved& saved, const Scope& scope);

/// With its text, and by default in the highest version that is offered. Refuses one that has been
/// redacted.
Outcome<TemplateSaved> template_named(const History& history, std::string_view name,
                                      std::optional<std::uint32_t> version, const Scope& scope);

}  // namespace meshledger::mesh
