#pragma once

#include "platform/os/environment.hpp"
#include "workers/dispatch/dispatcher.hpp"

namespace meshledger::a2a {

/// Sees one delegation through from the stage that the log has for it, which a delegate that was
/// killed may have left. The caller must hold its lock.
void delegate(eventlog::Log& log, const workers::Dispatcher& dispatcher,
              const Environment& environment, const DelegationMoved& delegation);

}  // namespace meshledger::a2a
