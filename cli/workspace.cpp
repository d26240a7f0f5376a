#include "cli/workspace.hpp"

#include "cli/console.hpp"

namespace meshledger::cli {

Workspace::Workspace(const Settings& settings, IfAbsent if_absent)
    : policy_{settings.environment, settings.program},
      log_{choose_folder(settings.ledger(), if_absent), eventlog::Access::write, mesh::indexer()},
      store_{log_, warn},
      dispatcher_{log_, settings.program, warn},
      desk_{{.log = log_,
             .store = store_,
             .policy = policy_,
             .dispatcher = dispatcher_,
             .directory = std::filesystem::current_path(),
             .token = settings.token,
             .warn = warn}} {}

Path Workspace::choose_folder(const Path& ledger, IfAbsent if_absent) {
  if (if_absent == IfAbsent::create || eventlog::Log::exists_in(ledger)) return ledger;
  warn(fmt::format("there is no ledger in {} yet; answering for an empty one", ledger.string()));
  return stand_in_.emplace().path();
}

}  // namespace meshledger::cli
