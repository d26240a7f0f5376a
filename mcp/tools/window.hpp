#pragma once

#include <optional>

#include "mcp/executor/tool.hpp"

namespace meshledger::mcp {

/// The times that satisfy `from <= time < to`.
struct Window {
  std::optional<Time> from;
  std::optional<Time> to;

  /// From the arguments of these names.
  static Outcome<Window> in(const Call& call);
};

namespace schemas {
Property from_argument();
Property to_argument();
}  // namespace schemas

}  // namespace meshledger::mcp
