#include "mcp/tools/window.hpp"

#include "schema/parse_time.hpp"

namespace meshledger::mcp {

Outcome<Window> Window::in(const Call& call) {
  Window window;
  for (const auto& [name, bound] : {std::pair{"from", &window.from}, {"to", &window.to}}) {
    const auto text = call.arguments.find<std::string>(name);
    if (!text) continue;
    const auto time = parse_time(*text, call.services.log.now());
    if (!time) return refuse(Refusal::invalid_argument, "'{}': {}", name, time.refusal().message);
    *bound = *time;
  }
  if (window.from && window.to && window.from >= window.to)
    return refuse(Refusal::invalid_argument, "'from' must be before 'to'");
  return window;
}

Property schemas::from_argument() {
  return optional("from", moment(), "Epoch ms, 2026-01-31T09:30:00Z, or 2h for two hours ago.");
}

Property schemas::to_argument() { return optional("to", moment(), "End time, exclusive."); }

}  // namespace meshledger::mcp
