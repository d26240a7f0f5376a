#pragma once

#include <string>

#include "workers/supervision/assignment.hpp"

namespace meshledger::workers {

/// A reviewer's prompt, the patch, and how to vote. The reviewer works in a worktree at the
/// change's base, so no file of the change can configure its host. A patch that is too long for a
/// prompt is written into `directory`.
std::string review_prompt_for(const Assignment& assignment, const CouncilOpened& council,
                              const Path& directory, const Environment& environment);

}  // namespace meshledger::workers
