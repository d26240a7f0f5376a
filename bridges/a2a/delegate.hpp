#pragma once

#include "runtime/dispatcher.hpp"
#include "runtime/environment.hpp"

namespace meshledger::a2a {

/// Sees one delegation through from the stage that the log has for it, which a delegate that was
/// killed may have left. The caller must hold its lock.
void delegate(eventlog::Log& log, const runtime::Dispatcher& dispatcher,
              const runtime::Environment& environment, const DelegationMoved& delegation);

}  // namespace meshledger::a2a
