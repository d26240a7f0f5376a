#pragma once

#include "landing/judging/context.hpp"

/// The checks of a landing that have to do with reviewers and people.
namespace meshledger::landing {

/// These two send back or refuse a change that was declined at an earlier step.
Stop hear_people(Context& context);
Stop hear_reviewers(Context& context);

/// These two wait for what the policy lacks, of the prepared commit.
Stop ask_reviewers(Context& context);
Stop ask_people(Context& context);

}  // namespace meshledger::landing
