#include "cli/workspace.hpp"

#include "cli/console.hpp"
#include "runtime/local_demo.hpp"

namespace meshledger::cli {
namespace {

std::vector<runtime::Runtime> with_built_in(std::vector<runtime::Runtime> runtimes,
                                            const Path& program) {
  runtimes.insert(runtimes.begin(), runtime::local_demo(program));
  return runtimes;
}

}  // namespace

Workspace::Workspace(const Settings& settings, IfAbsent if_absent,
                     const std::vector<runtime::Runtime>& runtimes)
    : log_{choose_folder(settings.ledger(), if_absent), eventlog::Access::write, mesh::indexer()},
      store_{log_, warn},
      launcher_{log_, settings.program, with_built_in(runtimes, settings.program)},
      desk_{{.log = log_,
             .store = store_,
             .launcher = launcher_,
             .directory = std::filesystem::current_path(),
             .token = settings.token,
             .warn = warn}} {}

Path Workspace::choose_folder(const Path& ledger, IfAbsent if_absent) {
  if (if_absent == IfAbsent::create || eventlog::Log::exists_in(ledger)) return ledger;
  warn(fmt::format("there is no ledger in {} yet; answering for an empty one", ledger.string()));
  return stand_in_.emplace().path();
}

}  // namespace meshledger::cli
