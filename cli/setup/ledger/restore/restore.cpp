#include <fcntl.h>

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "cli/audit/verification.hpp"
#include "cli/output/console.hpp"
#include "cli/setup/ledger/copies.hpp"
#include "cli/setup/ledger/restore/restoration.hpp"
#include "eventlog/copy_mark.hpp"
#include "eventlog/draft.hpp"
#include "mesh/core/keys.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger::cli {
namespace {

namespace fs = std::filesystem;
using eventlog::Log;

void require_backup(const Path& backup, const Path& ledger) {
  if (is_regular_file(backup)) {
    throw std::invalid_argument{
        fmt::format("{} is a file, and a backup is a folder; `meshledger import` reads an export",
                    backup.string())};
  }
  if (!exists(Log::file_in(backup))) {
    throw std::invalid_argument{fmt::format(
        "there is no backup in {}; give a folder that `meshledger backup` made", backup.string())};
  }
  if (exists(ledger) && equivalent(backup, ledger))
    throw std::invalid_argument{backup.string() + " is the ledger itself; give a backup of it"};
}

/// The log may be too damaged to open, so this takes the lock that every Log shares on its folder.
FileLock claim_folder(const Path& ledger) {
  if (auto lock = FileLock::try_to_take(Descriptor::open(ledger, O_RDONLY | O_DIRECTORY)))
    return *std::move(lock);
  throw CommandRefused{fmt::format(
      "nothing was restored, because another process has the ledger open; stop your hosts, "
      "`meshledger serve` and the workers. `fuser -v {}` lists them",
      ledger.string())};
}

/// It is the copy that is verified, since that is what will be used.
void copy_verified(const CliArguments& args, const Path& backup, const eventlog::Draft& draft) {
  const inspect::VerifyOptions options{.most_kept = findings_in_text,
                                       .trusted_checkpoint = trusted_checkpoint_in(args)};
  try {
    Log{backup, eventlog::Access::read, mesh::indexer()}.read().copy_to(
        draft.file(), ProgressBar{"Copying"}.progress());
    const auto report = verify_folder(draft.folder(), options);
    if (report.is_clean()) return;
    fmt::print(stderr, "{}", text_of(report));
  } catch (const DamagedLedger& damage) {
    warn(damage.what());
  }
  throw CommandRefused{
      fmt::format("nothing was restored, because {} fails verification; try an earlier backup",
                  backup.string())};
}

void require_replaceable(const Loss& loss, const LedgerId& id, const CliArguments& args) {
  if (loss.is_replica) {
    throw CommandRefused{
        "nothing was restored, because this ledger is a cluster's replica; to mend it, run "
        "`meshledger cluster join` with --ledger and a new folder"};
  }
  // A ledger of one event was only just made, as by a host that started after the old one was lost.
  if (loss.ledger && loss.ledger != id && loss.events > 1 && !args.has("--force")) {
    throw CommandRefused{
        "nothing was restored, because the backup is of another ledger; choose a new folder with "
        "--ledger, or replace this one with --force"};
  }
}

Restoration::Key key_state_for(const Log& backup, const LedgerId& id, const Path& keys) {
  using enum Restoration::Key;
  if (!exists(settings::key_file_of(keys, id))) return missing;
  try {
    const approvals::CheckpointSigner signer{keys, backup};
    const auto& last = signer.last();
    return !last || last->head().starts(signer.log()) ? usable : ahead;
  } catch (const std::runtime_error&) {
    return damaged;
  }
}

/// `present` has the log that is to be replaced, if there is one.
Restoration foresee(const CliArguments& args, const eventlog::Draft& draft, const Path& present) {
  const Log backup{draft.folder(), eventlog::Access::read, mesh::indexer()};
  const auto id =
      std::get<LedgerCreated>(backup.read().event({0}, Reading::typed_fields).body).ledger;
  const auto key = key_state_for(backup, id, args.settings.keys());
  const auto log = backup.read();
  Restoration restoration{.ledger = absolute(args.settings.ledger()),
                          .is_done = false,
                          .end = log.end(),
                          .time = log.event({log.end().index - 1}, Reading::typed_fields).time,
                          .root = log.root(log.end()),
                          .loss = Loss::of(present, log),
                          .key = key,
                          .key_file = settings::key_file_of(args.settings.keys(), id)};
  require_replaceable(restoration.loss, id, args);
  return restoration;
}

/// The ledger has a whole log at every moment: the old one, and after one rename the backup's.
/// Returns where the old log and its tables are kept, if there were any.
std::optional<Path> swap_in(const eventlog::Draft& draft, const Path& ledger) {
  std::optional<Path> kept;
  const auto folder = ledger / "replaced" / format_rfc3339(system_time());
  for (const auto* name :
       {"log.mdb", "projections.db", "projections.db-wal", "projections.db-shm"}) {
    if (!exists(ledger / name)) continue;
    create_private_folder(kept.emplace(folder));
    fs::create_hard_link(ledger / name, folder / name);
    flush(folder);
    if (ledger / name != Log::file_in(ledger)) fs::remove(ledger / name);
  }
  if (kept) flush(folder.parent_path());
  // Nothing is running, so the workers that the backup shows as running are to be taken for lost.
  fs::remove(eventlog::copy_mark_in(ledger));
  flush(ledger);
  fs::rename(draft.file(), Log::file_in(ledger));
  flush(ledger);
  flush(ledger.parent_path());
  return kept;
}

int run_restore(const CliArguments& args) {
  args.settings.require_operator("restore a backup");
  const Path backup{args.find("BACKUP").value_or("")};
  const auto ledger = weakly_canonical(absolute(args.settings.ledger()));
  require_backup(backup, ledger);
  std::optional<FileLock> claim;
  if (exists(ledger)) claim = claim_folder(ledger);

  const eventlog::Draft draft{ledger};
  copy_verified(args, backup, draft);
  // A second name for the log lets us read it while we hold the lock on its folder.
  const TemporaryFolder present{draft.folder()};
  if (exists(Log::file_in(ledger)))
    fs::create_hard_link(Log::file_in(ledger), Log::file_in(present.path()));
  auto restoration = foresee(args, draft, present.path());

  if (!args.has("--dry-run")) {
    create_private_folder(ledger);
    if (!claim) claim = claim_folder(ledger);
    restoration.kept_in = swap_in(draft, ledger);
    if (restoration.kept_in && restoration.loss.end)
      eventlog::mark_as_copy(*restoration.kept_in, *restoration.loss.end);
    remember_copy(ledger, backup);
    restoration.is_done = true;
  }
  if (args.has("--json")) {
    print_json(json_of(restoration));
  } else {
    print(text_of(restoration, Style{args.settings.environment, system_time()}));
  }
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::restore() {
  using enum Parameter::Takes;
  return {
      .name = "restore",
      .summary = "Put a backup in the ledger's place, and say what was lost",
      .details =
          "The backup is verified first. Worktrees and tokens stay, and the log that is "
          "replaced is kept. Exits 1, and changes nothing, if the ledger is in use or "
          "the backup fails verification.",
      .examples = {"meshledger restore ~/backups/monday",
                   "meshledger restore ~/backups/monday --dry-run"},
      .parameters = {{.name = "BACKUP",
                      .help = "A folder that `meshledger backup` made",
                      .takes = exactly_one},
                     {.name = "--dry-run",
                      .help = "Verify the backup and say what would be lost, but change nothing",
                      .takes = nothing},
                     {.name = "--force",
                      .help = "Replace a ledger that the backup is not of",
                      .takes = nothing},
                     checkpoint_parameter(),
                     checkpoint_key_parameter(),
                     json_flag()},
      .run = run_restore};
}

}  // namespace meshledger::cli
