#pragma once

#include "tests/support/ledger.hpp"

namespace meshledger::testing {

/// Records a letter that is read, an A2A task and a delegation, and leaves no process to start.
void cross_each_bridge(Ledger& ledger);

}  // namespace meshledger::testing
