#include "workers/adapters.hpp"

namespace meshledger::workers {

/// Needs nothing installed: a real process that is no model, and says so.
Runtime adapters::local_demo(const Environment& /*environment*/, const Path& program) {
  return {.id = "local-demo",
          .kind = Runtime::Kind::demo,
          .command = {program.string(), "local-demo"},
          .remedy = "install meshledger again",
          .enforces_access = true,
          .ignores_unknown_workspace = true};
}

}  // namespace meshledger::workers
