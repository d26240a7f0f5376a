#include "workers/adapters.hpp"

namespace meshledger::workers {

Runtime adapters::minimax(const Environment& environment, const Path& /*program*/) {
  return text_runtime("minimax-cli", environment, settings::minimax, settings::minimax_version,
                      [](const LaunchContext& /*launch*/, Invocation& worker) {
                        worker.environment.set("ROUTEPLANE", "0");
                        worker.environment.set("NO_MEMORY", "1");
                      });
}

}  // namespace meshledger::workers
