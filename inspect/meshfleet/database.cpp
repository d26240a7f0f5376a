#include "inspect/meshfleet/database.hpp"

#include <stdexcept>

#include "inspect/meshfleet/records.hpp"
#include "inspect/meshfleet/rows.hpp"

namespace meshledger::inspect {
namespace {

namespace fs = std::filesystem;

/// That of MeshFleet 0.22.
constexpr std::int64_t newest_storage = 5;

bool has_table(sqlite::Database& database, std::string_view name) {
  return database.first<bool>("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", name)
      .has_value();
}

std::optional<std::int64_t> version_in(sqlite::Database& database, std::string_view key) {
  return database.first<std::int64_t>("SELECT CAST(value AS INTEGER) FROM meta WHERE key = ?", key);
}

/// Of a table whose first column is the key, and whose `data` is the record.
JsonObject records_in(sqlite::Database& database, std::string_view table) {
  const auto key_column = database.first<std::string>(
      "SELECT name FROM pragma_table_info(?) WHERE name IN ('id', 'key', 'agent_id', 'message_id') "
      "ORDER BY cid",
      table);
  struct Row {
    std::string_view key;
    std::string_view data;
  };
  JsonObject records;
  auto rows = database.rows(fmt::format("SELECT ifnull({}, 'null'), data FROM {} ORDER BY rowid",
                                        key_column.value_or("id"), table));
  while (rows.next()) {
    const auto [key, data] = rows.as<Row>();
    auto record = parse_javascript_json(data);
    if (!record)
      throw std::invalid_argument{
          fmt::format("the row {} of {} holds {}", key, table, record.error())};
    append_member(records, key, std::move(*record));
  }
  merge_repeated_keys(records);
  return records;
}

/// Of a table whose first column is the key, and whose other columns are the record.
JsonObject rows_in(sqlite::Database& database, std::string_view table) {
  JsonObject records;
  for (auto rows = database.rows(fmt::format("SELECT * FROM {}", table)); rows.next();) {
    append_member(records, rows.as<std::string>(), json_of_row(rows));
  }
  merge_repeated_keys(records);
  return records;
}

Json ledger_in(sqlite::Database database) {
  const sqlite::Transaction moment{database, sqlite::Database::Mode::read};
  if (has_table(database, "projected")) {
    throw std::invalid_argument{
        "it holds the tables of a meshledger; name the folder that it is in"};
  }
  for (const auto* table : {"meta", "fleets", "agents", "messages"}) {
    if (has_table(database, table)) continue;
    throw std::invalid_argument{
        fmt::format("it is an SQLite database, but not MeshFleet's: it has no table {}", table)};
  }
  if (const auto storage = version_in(database, "storage_schema_version");
      storage > newest_storage) {
    throw std::invalid_argument{
        fmt::format("unsupported newer storage schema version {}; the newest known is {}",
                    storage.value_or(0), newest_storage)};
  }
  auto ledger = object_of(
      {{"schema_version", version_in(database, "schema_version").value_or(current_schema)}});
  for (const auto table : exported_collections) {
    if (has_table(database, table)) set_member(ledger, table, records_in(database, table));
  }
  for (const auto table : further_collections) {
    if (has_table(database, table)) set_member(ledger, table, rows_in(database, table));
  }
  return ledger;
}

Path beside(Path file, std::string_view suffix) { return file.concat(suffix); }

/// Even to read a database that nobody has open, SQLite would make files beside it.
/// Nothing if somebody opened it meanwhile.
std::optional<Json> ledger_in_copy_of(const Path& file) {
  const TemporaryFolder folder;
  const auto copy = folder.path() / "copy.db";
  const auto written = fs::last_write_time(file);
  for (const auto* suffix : {"", "-wal"}) {
    if (!exists(beside(file, suffix))) continue;
    fs::copy_file(beside(file, suffix), beside(copy, suffix));
    fs::permissions(beside(copy, suffix), fs::perms::owner_read | fs::perms::owner_write);
  }
  if (fs::last_write_time(file) != written) return std::nullopt;
  return ledger_in({copy, sqlite::Database::Mode::write});
}

}  // namespace

Json read_meshfleet_database(const Path& file) {
  const auto real = canonical(file);
  try {
    if (exists(beside(real, "-shm")) && exists(beside(real, "-wal")))
      return ledger_in(sqlite::Database::open_foreign(real));
    if (auto ledger = ledger_in_copy_of(real)) return *std::move(ledger);
    throw std::invalid_argument{"it changed while it was being read; try again"};
  } catch (const sqlite::Error& error) {
    const bool is_corrupt = error.cause == sqlite::Error::Cause::corrupt;
    throw std::invalid_argument{fmt::format(
        "{} ({})", is_corrupt ? "it is damaged, or cut off" : "it cannot be read as MeshFleet's",
        error.what())};
  }
}

}  // namespace meshledger::inspect
