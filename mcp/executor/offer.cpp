#include "mcp/executor/offer.hpp"

#include <algorithm>

#include "mcp/tools/catalog.hpp"
#include "settings/settings.hpp"

namespace meshledger::mcp {
namespace {

bool is_adviser(const Tool& tool) { return std::holds_alternative<Advice>(tool.handler); }

}  // namespace

Offer::Offer(const Environment& environment)
    : environment_{environment},
      is_compact_{settings::is_compact.in(environment)},
      lists_advisers_{settings::lists_advisers.in(environment)},
      is_for_audit_{settings::is_for_audit.in(environment)} {}

const mesh::Taxonomy& Offer::taxonomy() const {
  return taxonomy_ ? *taxonomy_ : taxonomy_.emplace(settings::taxonomy.in(environment_));
}

Listing Offer::listing(const std::optional<Toolsets>& toolsets) const {
  Listing tools;
  for (const auto& tool : catalog()) {
    if (lists(tool, toolsets)) tools.push_back(&tool);
  }
  return tools;
}

std::optional<Refusal> Offer::objection_to(const Tool& tool) const {
  if (!is_for_audit_ || is_adviser(tool) || tool.name == "ping") return std::nullopt;
  return refuse(Refusal::not_allowed, "{} is audit, which serves only ping and the advisers",
                settings::is_for_audit.name);
}

bool Offer::lists(const Tool& tool, const std::optional<Toolsets>& toolsets) const {
  if (is_for_audit_) return !objection_to(tool);
  if (is_compact_ && (tool.name == "verify_ledger_v2" || (is_adviser(tool) && !lists_advisers_)))
    return false;
  if (!toolsets) return !is_compact_ || is_meshfleets(tool);
  return std::ranges::any_of(tool.toolsets, [&](Toolset each) { return toolsets->contains(each); });
}

}  // namespace meshledger::mcp
