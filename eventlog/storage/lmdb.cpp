#include "eventlog/storage/lmdb.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "eventlog/storage/fault_guard.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::lmdb {
namespace {

constexpr unsigned most_tables = 16;

/// What no sound file gives, as we use it.
constexpr std::array signs_of_damage{
    MDB_INVALID,   MDB_CORRUPTED,    MDB_PAGE_NOTFOUND, MDB_VERSION_MISMATCH, MDB_CURSOR_FULL,
    MDB_PAGE_FULL, MDB_INCOMPATIBLE, MDB_BAD_TXN,       MDB_KEYEXIST,         MDB_NOTFOUND};

void check(int status, std::string_view attempt) {
  if (status == MDB_SUCCESS) return;
  if (status > 0) {
    // LMDB reports a short write, which is how a disk fills, as EIO.
    const auto* hint = status == EIO || status == EFBIG ? " (is the disk full?)" : "";
    throw std::system_error{status, std::generic_category(),
                            fmt::format("cannot {}{}", attempt, hint)};
  }
  if (std::ranges::count(signs_of_damage, status) > 0) {
    throw DamagedLedger{
        fmt::format("cannot {}: the file is damaged ({})", attempt, mdb_strerror(status))};
  }
  const auto* cause = status == MDB_PANIC ? "the disk failed in a commit, so restart this process"
                                          : mdb_strerror(status);
  throw std::runtime_error{fmt::format("cannot {}: {}", attempt, cause)};
}

MDB_val to_value(std::string_view bytes) {
  return {.mv_size = bytes.size(), .mv_data = const_cast<char*>(bytes.data())};
}

/// A damaged length may reach past the file. Reading the last byte finds that out at once.
std::string_view to_view(const MDB_val& value) {
  const std::string_view view{static_cast<const char*>(value.mv_data), value.mv_size};
  if (!view.empty()) guarded_read([&] { return static_cast<const volatile char&>(view.back()); });
  return view;
}

/// Whoever searches again from what was found would otherwise go round for ever.
void require_order(bool is_in_order) {
  if (!is_in_order) throw DamagedLedger{"log.mdb is damaged: its keys are out of order"};
}

/// LMDB maps its lock file sparsely, so on a full disk a new reader would die of SIGBUS.
/// This runs before LMDB opens the file: closing it afterwards would drop LMDB's fcntl locks.
void allocate_reader_table(const Path& data_file) {
  constexpr off_t slot_bytes = 64;
  constexpr off_t header_slots = 2;
  const auto table = Descriptor::open(data_file.string() + "-lock", O_RDWR | O_CREAT);
  const auto bytes = (limits::log_readers + header_slots) * slot_bytes;
  check(posix_fallocate(table.number(), 0, bytes), "allocate the log's table of readers");
}

}  // namespace

Environment::Environment(Path file, Access access) : file_{std::move(file)} {
  if (access == Access::write) Descriptor::open(file_, O_RDONLY | O_CREAT);
  const auto lock = lock_for_open_or_close();
  if (access == Access::write) allocate_reader_table(file_);
  if (const auto table = file_.string() + "-lock";
      ::access(table.c_str(), W_OK) != 0 && errno == EACCES)
    throw_errno("cannot write " + table + ", which even a read-only command needs to do");

  MDB_env* created = nullptr;
  check(mdb_env_create(&created), "start LMDB");
  Handle<MDB_env, mdb_env_close> environment{created};
  check(mdb_env_set_mapsize(created, limits::log_bytes), "size the log");
  check(mdb_env_set_maxreaders(created, limits::log_readers), "size the log");
  check(mdb_env_set_maxdbs(created, most_tables), "size the log");
  const unsigned flags = MDB_NOSUBDIR | MDB_NOTLS | (access == Access::read ? MDB_RDONLY : 0U);
  // LMDB would print the assertion before it aborts.
  check(mdb_env_set_assert(created, [](MDB_env*, const char*) { std::abort(); }), "start LMDB");
  check(
      guarded_read([&] { return mdb_env_open(created, file_.c_str(), flags, S_IRUSR | S_IWUSR); }),
      "open " + file_.string());
  environment_ = std::move(environment);
}

Environment::~Environment() {
  try {
    const auto lock = lock_for_open_or_close();
    environment_.reset();
  } catch (const std::system_error&) {
    environment_.reset();  // The file is gone, so nobody can be opening it.
  }
}

/// The first process in sets up LMDB's lock file and the last one out tears it down. One that
/// opens meanwhile, or after such a process was killed, would use it half made.
FileLock Environment::lock_for_open_or_close() const {
  return {Descriptor::open(file_, O_RDONLY), FileLock::Mode::exclusive};
}

void Environment::forget_dead_readers() const {
  check(mdb_reader_check(get(), nullptr), "check the log's readers");
}

bool Environment::is_blank() const { return Transaction{*this, Access::read}.id() == 0; }

void Environment::signal() const {
  const Descriptor opened{open(file_.c_str(), O_RDONLY | O_CLOEXEC)};
}

Cursor::Cursor(MDB_txn* transaction, Table table) {
  MDB_cursor* cursor = nullptr;
  check(guarded_read([&] { return mdb_cursor_open(transaction, table, &cursor); }), "read the log");
  cursor_.reset(cursor);
}

std::optional<Entry> Cursor::seek(std::string_view key) {
  const auto found = move(MDB_SET_RANGE, key);
  require_order(!found || found->key >= key);
  return found;
}

std::optional<Entry> Cursor::seek_before(std::string_view key) {
  const auto found = seek(key) ? move(MDB_PREV) : last();
  require_order(!found || found->key < key);
  return found;
}

void Cursor::erase() {
  check(guarded_write([&] { return mdb_cursor_del(cursor_.get(), 0); }), "write to the log");
}

std::optional<Entry> Cursor::move(MDB_cursor_op operation, std::string_view key) {
  auto found_key = to_value(key);
  MDB_val value{};
  const int status =
      guarded_read([&] { return mdb_cursor_get(cursor_.get(), &found_key, &value, operation); });
  if (status == MDB_NOTFOUND) return std::nullopt;
  check(status, "read the log");
  return Entry{.key = to_view(found_key), .value = to_view(value)};
}

Transaction::Transaction(const Environment& environment, Access access) {
  const unsigned flags = access == Access::read ? MDB_RDONLY : 0U;
  MDB_txn* transaction = nullptr;
  int status = mdb_txn_begin(environment.get(), nullptr, flags, &transaction);
  if (status == MDB_READERS_FULL) {
    environment.forget_dead_readers();
    status = mdb_txn_begin(environment.get(), nullptr, flags, &transaction);
  }
  check(status, "begin a transaction on the log");
  transaction_.reset(transaction);
}

std::optional<Table> Transaction::open_table(const char* name) const {
  Table table = 0;
  const int status =
      guarded_read([&] { return mdb_dbi_open(transaction_.get(), name, 0, &table); });
  if (status == MDB_NOTFOUND) return std::nullopt;
  check(status, "read the log");
  return table;
}

Table Transaction::create_table(const char* name) {
  Table table = 0;
  check(guarded_write([&] { return mdb_dbi_open(transaction_.get(), name, MDB_CREATE, &table); }),
        "write to the log");
  return table;
}

std::optional<std::string_view> Transaction::get(Table table, std::string_view key) const {
  auto sought = to_value(key);
  MDB_val value{};
  const int status =
      guarded_read([&] { return mdb_get(transaction_.get(), table, &sought, &value); });
  if (status == MDB_NOTFOUND) return std::nullopt;
  check(status, "read the log");
  return to_view(value);
}

std::size_t Transaction::count(Table table) const {
  MDB_stat statistics{};
  check(guarded_read([&] { return mdb_stat(transaction_.get(), table, &statistics); }),
        "read the log");
  return statistics.ms_entries;
}

void Transaction::put(Table table, std::string_view key, std::string_view value) {
  put(table, key, value, 0);
}

void Transaction::append(Table table, std::string_view key, std::string_view value) {
  put(table, key, value, MDB_APPEND);
}

void Transaction::put(Table table, std::string_view key, std::string_view value, unsigned flags) {
  auto stored_key = to_value(key);
  auto stored_value = to_value(value);
  check(guarded_write(
            [&] { return mdb_put(transaction_.get(), table, &stored_key, &stored_value, flags); }),
        "write to the log");
}

void Transaction::clear(Table table) {
  check(guarded_write([&] { return mdb_drop(transaction_.get(), table, 0); }), "write to the log");
}

void Transaction::commit() {
  check(guarded_write([&] { return mdb_txn_commit(transaction_.release()); }), "write to the log");
}

}  // namespace meshledger::lmdb
