#pragma once

#include "inspect/attribution/attributor.hpp"

namespace meshledger::inspect {

/// Chooses among the edits that may have written one line, of which there is at least one.
/// `is_behind_commit` says whether the line's commit is known to be an agent's work. It may be
/// slow.
Author author_among(std::vector<Candidate> candidates,
                    const std::function<bool(const AgentId&)>& is_behind_commit);

}  // namespace meshledger::inspect
