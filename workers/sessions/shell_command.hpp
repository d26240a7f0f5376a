#pragma once

#include <string_view>

/// What the programs in an agent's shell command are known to do. The line is only split at the
/// shell's operators, even inside quotes, so both of these err toward true.
namespace meshledger::workers {

/// False if it only reads, as `ls` and `git diff` do. Such a command needs no look at the tree.
bool may_write(std::string_view command);

/// Whether it may put text into files that the agent did not write, as `git stash pop` and `cp` do.
bool brings_text_in(std::string_view command);

}  // namespace meshledger::workers
