#include "eventlog/draft.hpp"

#include <cstdio>

#include <fcntl.h>

#include "eventlog/cluster/membership.hpp"
#include "eventlog/cluster/nats/login.hpp"
#include "schema/limits.hpp"

namespace meshledger::eventlog {
namespace {

/// A folder on the file system that `path` will be on.
Path nearest_folder(Path path) {
  while (!is_directory(path)) path = path.parent_path();
  return path;
}

/// Before the log, since a replica without it could not reach its stream.
void move_login(const Path& draft, const Path& ledger) {
  if (exists(login_file_in(draft)))
    std::filesystem::rename(login_file_in(draft), login_file_in(ledger));
}

}  // namespace

void assemble(const Path& folder, const Indexer& indexer,
              const std::function<std::optional<std::string>()>& next) {
  const lmdb::Environment environment{Log::file_in(folder), Access::write};
  const auto tables = Tables::create(environment);
  auto record = next();
  do {
    Batch batch{environment, tables, indexer, system_time};
    for (auto room = limits::entries_per_copy_step; record && room > 0; --room) {
      batch.append_record(*record);
      record = next();
    }
    std::move(batch).commit();
  } while (record);
}

Draft::Draft(const Path& ledger)
    : ledger_{(absolute(ledger) / "").parent_path()}, folder_{nearest_folder(ledger_)} {}

void Draft::publish() const {
  create_private_folder(ledger_);
  const auto target = Log::file_in(ledger_);
  move_login(folder(), ledger_);
  if (renameat2(AT_FDCWD, file().c_str(), AT_FDCWD, target.c_str(), RENAME_NOREPLACE) != 0) {
    throw_errno("cannot create " + target.string());
  }
  flush(ledger_);
  flush(ledger_.parent_path());
}

void Draft::replace(const Log& claimed) const {
  move_login(folder(), claimed.folder());
  std::filesystem::rename(file(), Log::file_in(claimed.folder()));
  flush(claimed.folder());
}

void rewrite(const Log& claimed, const Progress& progress) {
  const Draft draft{claimed.folder()};
  claimed.read().copy_to(draft.file(), progress);
  if (const auto& binding = claimed.binding())
    bind(draft.folder(), claimed.indexer(), *binding, claimed.read().mark());
  draft.replace(claimed);
}

}  // namespace meshledger::eventlog
