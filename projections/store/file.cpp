#include "projections/store/file.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>

#include "projections/store/tables.hpp"

namespace meshledger::projections {
namespace {

using Mode = sqlite::Database::Mode;

std::optional<ino_t> inode_of(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) return status.st_ino;
  if (errno != ENOENT) throw_errno("cannot read " + path.string());
  return std::nullopt;
}

Path with_suffix(Path path, std::string_view suffix) { return path.concat(suffix); }

}  // namespace

File::File(const Path& ledger, Mode mode) : path_{ledger / "projections.db"}, mode_{mode} {}

File::~File() {
  if (!database_) return;
  try {
    const auto held = lock();
    database_.reset();
  } catch (const std::system_error&) {
    database_.reset();  // The ledger is gone, and its other users with it.
  }
}

File::Lock File::lock() const {
  const auto path = Path{path_}.replace_extension("lock");
  return {Descriptor::open(path, O_RDONLY | O_CREAT), FileLock::Mode::exclusive};
}

bool File::is_current() const { return database_ && inode_of(path_) == inode_; }

bool File::connect(const Lock& /*lock*/) {
  if (is_current()) return true;
  database_.reset();
  inode_ = inode_of(path_);
  if (!inode_) return false;
  database_ = std::make_unique<sqlite::Database>(path_, mode_);
  ++connections_;
  // A power cut may lose the last rows, which the log gives again, but cannot corrupt the file.
  database_->execute("PRAGMA synchronous = NORMAL");
  return true;
}

void File::recreate(const Lock& lock) {
  // Others may still have the old files open, so these get new inodes and are never truncated.
  for (const auto* suffix : {"", "-wal", "-shm"})
    std::filesystem::remove(with_suffix(path_, suffix));
  database_.reset();
  Descriptor::open(path_, O_WRONLY | O_CREAT);
  connect(lock);

  database_->execute("PRAGMA journal_mode = WAL");
  sqlite::Transaction transaction{*database_, Mode::write};
  create_tables(*database_);
  create_query_indexes(*database_);
  transaction.commit();
}

Path File::set_aside(const Lock& /*lock*/) {
  auto copy = path_.parent_path() / fmt::format("projections.evidence-{}.db", fresh_uuid());
  for (const auto* suffix : {"-wal", ""}) {
    const auto part = with_suffix(path_, suffix);
    if (inode_of(part)) std::filesystem::rename(part, with_suffix(copy, suffix));
  }
  return copy;
}

}  // namespace meshledger::projections
