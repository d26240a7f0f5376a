#pragma once

#include <optional>
#include <string>

#include "platform/git/commits.hpp"
#include "schema/events/messages.hpp"

namespace meshledger::approvals {

/// Describes the commits that a council is to judge: those of `revision` since it left `base`, or
/// without a base, that one commit. Throws if either name is unknown or ambiguous, or if the range
/// is empty or too long.
Change change_of(const git::Commits& commits, const std::string& revision,
                 const std::optional<std::string>& base);

}  // namespace meshledger::approvals
