#pragma once

#include <string>
#include <vector>

namespace meshledger {

/// A command line that gives a shell exactly these words.
std::string for_shell(const std::vector<std::string>& words);

}  // namespace meshledger
