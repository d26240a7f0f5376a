#pragma once

#include <string>
#include <vector>

namespace meshledger::projections {

/// Text as FTS5's tokenizer is given it: in one spelling whatever its case, width or composition,
/// and with a space wherever a word may end.
std::string searchable(const std::string& text);

/// The parts of a query, each searchable, that a message may have in any order.
std::vector<std::string> phrases_in(const std::string& query);

}  // namespace meshledger::projections
