#include "mcp/executor/tool_filter.hpp"

#include <algorithm>

#include "mcp/tools/catalog.hpp"
#include "settings/settings.hpp"

namespace meshledger::mcp {
namespace {

bool is_adviser(const Tool& tool) { return std::holds_alternative<Advice>(tool.handler); }

}  // namespace

ToolFilter::ToolFilter(const Environment& environment)
    : environment_{environment},
      is_compact_{settings::is_compact.in(environment)},
      lists_advisers_{settings::lists_advisers.in(environment)},
      is_for_audit_{settings::is_for_audit.in(environment)} {}

const Taxonomy& ToolFilter::taxonomy() const {
  return taxonomy_ ? *taxonomy_ : taxonomy_.emplace(settings::taxonomy.in(environment_));
}

Listing ToolFilter::listing(const std::optional<Toolsets>& toolsets) const {
  Listing tools;
  for (const auto& tool : catalog()) {
    if (lists(tool, toolsets)) tools.push_back(&tool);
  }
  return tools;
}

std::optional<Refusal> ToolFilter::check_allowed(const Tool& tool) const {
  if (!is_for_audit_ || is_adviser(tool) || tool.name == "ping") return std::nullopt;
  return refuse(Refusal::not_allowed, "{} is audit, which serves only ping and the advice tools",
                settings::is_for_audit.name);
}

bool ToolFilter::lists(const Tool& tool, const std::optional<Toolsets>& toolsets) const {
  if (is_for_audit_) return !check_allowed(tool);
  if (is_compact_ && (tool.name == "verify_ledger_v2" || (is_adviser(tool) && !lists_advisers_)))
    return false;
  if (!toolsets) return !is_compact_ || is_meshfleets(tool);
  return std::ranges::any_of(tool.toolsets, [&](Toolset each) { return toolsets->contains(each); });
}

}  // namespace meshledger::mcp
