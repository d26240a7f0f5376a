#pragma once

#include "inspect/attribution/attributor.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger::inspect {

/// `{landed, tests, approvals}` for a commit. Evidence counts if it is of the commit itself, of a
/// landing or a council whose change includes the commit, or of the same patch in another commit.
/// It lists what the log holds, and leaves it to the gate to say whether a policy is met.
JsonObject evidence_for(const Attributor& attributor, const CommitNote& commit);

}  // namespace meshledger::inspect
