#include <stdexcept>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "mesh/keys.hpp"
#include "projections/store.hpp"

namespace meshledger::cli {
namespace {

int run(const Given& given) {
  const auto& folder = given.settings.ledger();
  if (!eventlog::Log::exists_in(folder)) {
    throw std::runtime_error{fmt::format("there is no ledger in {}", folder.string())};
  }
  eventlog::Log log{folder, eventlog::Access::write, mesh::indexer()};
  auto batch = log.write();
  batch.rebuild_index();
  std::move(batch).commit();

  const auto events = projections::Store{log, warn}.rebuild(ProgressBar{"Rebuilding"}.progress());
  print(fmt::format("Rebuilt the index and the projections from {} events.\n", events));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::rebuild() {
  return {.name = "rebuild",
          .summary = "Make the index and the SQLite tables again from the log",
          .run = run};
}

}  // namespace meshledger::cli
