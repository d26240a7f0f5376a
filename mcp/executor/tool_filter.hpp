#pragma once

#include <optional>
#include <vector>

#include "mcp/tools/toolsets.hpp"
#include "mesh/routing/scorer.hpp"
#include "platform/os/environment.hpp"

namespace meshledger::mcp {

struct Tool;
using Listing = std::vector<const Tool*>;

/// What the operator has set for the tools.
class ToolFilter {
 public:
  /// Throws std::invalid_argument for a bad value.
  explicit ToolFilter(const Environment& environment);

  /// Without `toolsets` that is every tool, or for the compact catalog MeshFleet's. A tool that is
  /// only unlisted can still be called.
  Listing listing(const std::optional<Toolsets>& toolsets) const;

  /// The audit profile serves no tool that has to do with a ledger.
  std::optional<Refusal> check_allowed(const Tool& tool) const;
  bool is_for_audit() const { return is_for_audit_; }

  /// Read when it is first asked for, so that a file that is gone fails no other tool.
  const Taxonomy& taxonomy() const;

 private:
  bool lists(const Tool& tool, const std::optional<Toolsets>& toolsets) const;

  Environment environment_;
  bool is_compact_;
  bool lists_advisers_;
  bool is_for_audit_;
  mutable std::optional<Taxonomy> taxonomy_;
};

}  // namespace meshledger::mcp
