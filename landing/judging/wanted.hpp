#pragma once

#include "landing/judging/context.hpp"

/// Whether the commits that would land are those that the user means, and all of them.
namespace meshledger::landing {

/// Refuses a branch that has been put in the queue again, at another commit.
Stop check_latest(Context& context);

/// Refuses a commit that its worker's reviewers declined, even if it is named as a branch.
Stop check_not_declined(Context& context);

/// Refuses a worker's commit that would take other work along, or leave some of its branch behind.
Stop check_extent(Context& context);

}  // namespace meshledger::landing
