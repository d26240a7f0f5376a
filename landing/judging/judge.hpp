#pragma once

#include "landing/judging/context.hpp"

namespace meshledger::landing {

/// Decides one step of a landing whose work is finished: it may move the target, must wait, or is
/// refused. On the way this writes commits, runs tests and starts reviewers, and moves no ref.
Step judge(Context context);

}  // namespace meshledger::landing
