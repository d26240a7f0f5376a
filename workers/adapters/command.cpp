#include "workers/adapters.hpp"

namespace meshledger::workers {

/// The operator's own program.
Runtime adapters::command(const Environment& environment, const Path& /*program*/) {
  return {.id = "command",
          .command = settings::command.in(environment),
          .remedy = fmt::format("set {} to a JSON array of a program and its arguments",
                                settings::command.name)};
}

}  // namespace meshledger::workers
