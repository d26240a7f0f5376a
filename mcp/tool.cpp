#include "mcp/tool.hpp"

#include <set>

#include "runtime/git/repository.hpp"
#include "runtime/run_folder.hpp"

namespace meshledger::mcp {

mesh::AddressBook Services::address_book(const mesh::History& history,
                                         const mesh::Caller& caller) const {
  return {history, caller, [this] { return runtime::repository_of(directory); }};
}

Decision Call::dispatching(Decision decision) {
  if (!decision) return decision;
  const auto& ledger = services.log.folder();
  std::set<Path> files;
  for (const auto& body : *decision) {
    if (const auto* queued = std::get_if<AttemptQueued>(&body))
      runtime::AttemptFolder{ledger, queued->attempt}.provide(services.policy.environment);
    if (const auto* task = std::get_if<TaskAdded>(&body);
        task != nullptr && task->worker && task->auto_start)
      files.insert(runtime::environment_file_of(ledger, *task));
  }
  for (const auto& file : files) runtime::keep_environment(file, services.policy.environment);
  needs_dispatcher = true;
  return decision;
}

}  // namespace meshledger::mcp
