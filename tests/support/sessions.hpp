#pragma once

#include "tests/support/ledger.hpp"

namespace meshledger::testing {

/// Joins the fleet "team" as a hook does. The result is only for acting as that agent.
Worker join_for_session(Ledger& ledger);

SessionStarted start_of_session(Ledger& ledger, const Worker& agent, const std::string& session);

/// One event of each kind that a session has, by a new agent.
void play_session(Ledger& ledger);

}  // namespace meshledger::testing
