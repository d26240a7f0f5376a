#pragma once

#include "mesh/core/identity.hpp"
#include "mesh/core/present.hpp"

namespace meshledger::mesh {

/// What a command knows while it is being made. It may choose what to do from the present, as a
/// sweep does from the open councils. The verifier has only a RuleContext, so each event that was
/// chosen must also be lawful by a rule that reads no more than that.
struct CommandContext : RuleContext {
  Present present;

  static CommandContext at(const Present& present, const Caller& caller, Time now) {
    return {{.history = present.before(present.end()), .caller = caller, .now = now}, present};
  }
};

}  // namespace meshledger::mesh
