#include "bridges/tokens.hpp"
#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/copies.hpp"
#include "cli/workspace.hpp"
#include "eventlog/cluster/membership.hpp"
#include "eventlog/copy_mark.hpp"
#include "eventlog/draft.hpp"
#include "inspect/terminal.hpp"
#include "inspect/transfer/import.hpp"
#include "inspect/verify/verify.hpp"
#include "runtime/attempt_folder.hpp"
#include "runtime/steward.hpp"

namespace meshledger::cli {
namespace {

namespace fs = std::filesystem;

bool is_rewritten_or_bare(const Path& file) {
  const auto name = file.filename().string();
  return name.starts_with("log.mdb") || name.starts_with("projections.db") ||
         name == "projections.lock" || file == mcp::Keyring::folder_in(file.parent_path()) ||
         file == bridges::Tokens::file_in(file.parent_path()) ||
         file == list_of_copies(file.parent_path()) ||
         file == runtime::steward_lock_in(file.parent_path()) ||
         file == eventlog::copy_mark_in(file.parent_path());
}

/// All that may still hold redacted text.
std::set<Path> unvouched_for(const eventlog::Log& log) {
  auto paths = copies_of(log.folder());
  if (const auto source = inspect::imported_from(log)) paths.insert(*source);
  for (const auto& entry : fs::directory_iterator{log.folder()}) {
    if (entry.path() != runtime::AttemptFolder::all_in(log.folder())) {
      if (!is_rewritten_or_bare(entry.path())) paths.insert(entry.path());
      continue;
    }
    for (const auto& file : fs::recursive_directory_iterator{entry.path()}) {
      if (file.is_regular_file() && file.file_size() > 0) paths.insert(file.path());
    }
  }
  return paths;
}

/// Writing the tables afresh would erase the evidence of an edit, or what a damaged log has lost.
void require_expendable_tables(const eventlog::Log& log) {
  const auto report = inspect::verify(log, {}, ProgressBar{"Verifying"}.progress());
  for (const auto& finding : report.caught.kept()) {
    if (finding.check().id() == "log.damaged")
      throw Denial{"the log is damaged; see `meshledger verify`"};
    if (finding.check().id().starts_with("projection.")) {
      throw Denial{
          "the tables contradict the log; see `meshledger verify`, and `rebuild` to erase that"};
    }
  }
}

int run(const Given& given) {
  given.settings.require_operator("compact");
  Workspace workspace{given.settings, Workspace::IfAbsent::refuse};
  auto& log = workspace.log();
  if (!log.try_to_claim())
    throw Denial{
        "another process has the ledger open; stop its servers and workers, and compact again"};
  require_expendable_tables(log);
  const auto file = eventlog::Log::file_in(log.folder());
  const auto bytes_before = fs::file_size(file);
  workspace.store().rebuild(ProgressBar{"Rebuilding the tables"}.progress());
  const auto unvouched = unvouched_for(log);
  const eventlog::Draft draft{log.folder()};
  log.read().copy_to(draft.file(), ProgressBar{"Copying the log"}.progress());
  if (const auto& binding = log.binding())
    eventlog::bind(draft.folder(), log.indexer(), *binding, log.read().mark());
  draft.replace(log);

  print(
      fmt::format("Wrote the log and the tables afresh, without any redacted text. The log went "
                  "from {} to {} bytes.\n",
                  bytes_before, fs::file_size(file)));
  print(
      "Not vouched for: freed disk blocks, the agent hosts' own histories, and copies made by "
      "other means.\n");
  if (!unvouched.empty()) print("Nor these worker files, backups and other copies:\n");
  for (const auto& path : unvouched) print(inspect::printable("  " + path.string()) + '\n');
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::compact() {
  return {
      .name = "compact",
      .summary = "Erase redacted text from the files. Exits 1 while another process has them open",
      .run = run};
}

}  // namespace meshledger::cli
