#include "workers/adapters.hpp"

namespace meshledger::workers {

Runtime adapters::grok(const Environment& environment, const Path& /*program*/) {
  return text_runtime("grok-cli", environment, settings::grok, settings::grok_version,
                      [](const LaunchContext& /*launch*/, Invocation& worker) {
                        worker.environment.set("GROK_TEXT_ONLY", "1");
                        worker.environment.set("NO_MEMORY", "1");
                      });
}

}  // namespace meshledger::workers
