#pragma once

#include <map>
#include <string>
#include <vector>

namespace meshledger {

/// The operator's tree of skills for routing: top, middle and leaves, each with case-folded names.
using Taxonomy = std::map<std::string, std::map<std::string, std::vector<std::string>>>;

}  // namespace meshledger
