#pragma once

#include "landing/judging/context.hpp"

/// The checks of a landing that run the project's tests.
namespace meshledger::landing {

/// Tests the prepared commit, unless that has been done.
Stop test_result(Context& context);

/// Refuses an agent's change to what judges it, if no person and no reviewer has looked at it. It
/// may edit and delete tests even so, as long as it also passes them as they were.
Stop check_flags(Context& context);

}  // namespace meshledger::landing
