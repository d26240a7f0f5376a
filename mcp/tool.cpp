#include "mcp/tool.hpp"

#include "runtime/git/repository.hpp"

namespace meshledger::mcp {

mesh::AddressBook Services::address_book(const mesh::History& history,
                                         const mesh::Caller& caller) const {
  return {history, caller, [this] { return runtime::repository_of(directory); }};
}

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
