#include "mcp/tool.hpp"

namespace meshledger::mcp {

Decision Call::dispatching(Decision decision) {
  if (!decision) return decision;
  for (const auto& body : *decision) {
    if (const auto* queued = std::get_if<AttemptQueued>(&body)) {
      runtime::AttemptFolder{services.log.folder(), queued->attempt}.provide(
          services.policy.environment);
    }
  }
  on_commit = [&dispatcher = services.dispatcher] { dispatcher.advance(); };
  return decision;
}

}  // namespace meshledger::mcp
