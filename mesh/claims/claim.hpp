#pragma once

#include <map>
#include <string>
#include <vector>

#include "mesh/core/present.hpp"

namespace meshledger::mesh {

using Claim = Fact<PathClaimed>;

/// One repository's claims that no event has ended or replaced, by pattern. Some may have lapsed.
using Claims = std::map<std::string, Claim, std::less<>>;

/// The index keeps no claim that has ended, so the verifier collects its own Claims as it reads.
Claims claims_in(const Present& present, const Repository& repository,
                 Reading reading = Reading::typed_fields);

/// Whether the agent that was at work just before `then` is so no more: it has left its fleet, gone
/// away, or its attempt is over. An agent that the ledger does not know never ends.
bool has_ended_since(const History& history, const AgentId& agent, Position then);

/// No timer runs, so nothing is written when a claim expires or its holder ends.
bool has_lapsed(const History& history, const Claim& claim, Time now);

/// Those that have not lapsed, by pattern and with their reasons.
std::vector<Claim> live_claims(const Present& present, const Repository& repository, Time now);

}  // namespace meshledger::mesh
