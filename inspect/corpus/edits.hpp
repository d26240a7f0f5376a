#pragma once

#include "platform/formats/json/json_fwd.hpp"

namespace meshledger::inspect::corpus {

/// Applies a case's `set`, `delete` and `repeat`, whose paths are JSON Pointers. Keys keep their
/// order. Throws std::invalid_argument for a path that leads nowhere, or an edit that changes
/// nothing.
void apply_edits(Json& document, const Json& edits);

}  // namespace meshledger::inspect::corpus
