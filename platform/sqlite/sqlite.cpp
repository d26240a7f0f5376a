#include "platform/sqlite/sqlite.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <sqlite3.h>

#include "platform/formats/bytes.hpp"
#include "platform/limits.hpp"

namespace meshledger::sqlite {
namespace {

Error::Cause cause_of(int status) {
  switch (status) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return Error::Cause::corrupt;
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
      return Error::Cause::altered;
    default:
      return Error::Cause::unavailable;
  }
}

void check(int status, sqlite3* connection) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  throw Error{cause_of(status), fmt::format("SQLite: {}", sqlite3_errmsg(connection))};
}

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }

  int operator()(std::string_view text) const {
    // A null pointer, which an empty view may hold, would bind NULL.
    return sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }

  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, blob.bytes.data(), blob.bytes.size(),
                               SQLITE_STATIC);
  }
};

void bind_cell(sqlite3_stmt* statement, int index, const Cell& cell) {
  check(std::visit(Binder{.statement = statement, .index = index}, cell),
        sqlite3_db_handle(statement));
}

std::string_view bytes_of(sqlite3_value* value) {
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  return {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

}  // namespace

void Rows::Reset::operator()(sqlite3_stmt* statement) const { sqlite3_reset(statement); }

Rows::Rows(sqlite3_stmt* statement, std::initializer_list<Cell> parameters)
    : statement_{statement} {
  for (int index = 0; const auto& parameter : parameters) bind_cell(statement, ++index, parameter);
}

bool Rows::next() {
  const int status = sqlite3_step(statement_.get());
  check(status, sqlite3_db_handle(statement_.get()));
  return status == SQLITE_ROW;
}

int Rows::width() const { return sqlite3_column_count(statement_.get()); }

std::string_view Rows::column_name(int column) const {
  return sqlite3_column_name(statement_.get(), column);
}

Cell Rows::cell(int column) const {
  // One call on the statement is much cheaper than three, and safe while one thread has it.
  auto* value = sqlite3_column_value(statement_.get(), column);
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return std::int64_t{sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    case SQLITE_TEXT:
      return bytes_of(value);
    case SQLITE_BLOB:
      return Blob{bytes_of(value)};
    default:
      return {};
  }
}

void Rows::throw_unexpected(int column) const {
  throw Error{Error::Cause::altered,
              fmt::format("column {} holds a value that no event gives", column_name(column))};
}

void Database::Release::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Database::Release::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(const Path& file, Mode mode)
    : Database{file.string(), mode == Mode::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE} {}

Database Database::create_unjournaled(const Path& file) {
  write_file(file, "");
  Database database{file, Mode::write};
  database.execute(
      "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
      " PRAGMA cache_size = -16000");
  return database;
}

Database Database::open_foreign(const Path& file) {
  std::string uri = "file:";
  for (const char byte : absolute(file).string()) uri += '%' + to_hex({&byte, 1});
  return {uri + "?readonly_shm=1", SQLITE_OPEN_READONLY | SQLITE_OPEN_URI};
}

Database::Database(const std::string& name, int flags) {
  // Counting allocations takes a global lock for each.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);

  sqlite3* connection = nullptr;
  const int status =
      sqlite3_open_v2(name.c_str(), &connection, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  check(status, connection);
  sqlite3_busy_timeout(connection, static_cast<int>(limits::sqlite_busy_wait.count()));
  // Rows come from events alone, whatever someone has added to the file.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
}

void Database::keep_to_its_file() { sqlite3_limit(connection_.get(), SQLITE_LIMIT_ATTACHED, 0); }

void Database::execute(const char* script) {
  check(sqlite3_exec(connection_.get(), script, nullptr, nullptr, nullptr), connection_.get());
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  auto rest = sql;
  return statements_.emplace(sql, prepare_first(rest)).first->second.get();
}

void Database::insert(std::string_view table, std::initializer_list<NamedCell> row,
                      OnConflict on_conflict) {
  const auto [begin, end] = inserts_.equal_range(table);
  auto known = std::find_if(begin, end, [&](const auto& entry) {
    return entry.second.on_conflict == on_conflict &&
           std::ranges::equal(entry.second.columns, row, std::equal_to{}, {}, &NamedCell::column);
  });
  if (known == end) known = inserts_.emplace(table, prepare_insert(table, row, on_conflict));

  auto* statement = known->second.statement.get();
  for (int index = 0; const auto& value : row) bind_cell(statement, ++index, value.cell);
  Rows{statement, {}}.next();
}

Database::Insert Database::prepare_insert(std::string_view table,
                                          std::initializer_list<NamedCell> row,
                                          OnConflict on_conflict) {
  std::vector<std::string> columns;
  columns.reserve(row.size());
  for (const auto& value : row) columns.emplace_back(value.column);

  // SQLite would make up a missing key, and `OR IGNORE` would drop a row that breaks NOT NULL.
  for (const auto& required :
       all<std::string>(R"(SELECT name FROM pragma_table_info(?) WHERE "notnull" OR pk)", table)) {
    if (std::ranges::find(columns, required) != columns.end()) continue;
    throw Error{Error::Cause::altered,
                fmt::format("an insert into {} leaves out the column {}", table, required)};
  }

  const auto text =
      fmt::format("INSERT OR {} INTO {} ({}) VALUES ({})",
                  on_conflict == OnConflict::ignore ? "IGNORE" : "REPLACE", table,
                  fmt::join(columns, ", "), fmt::join(std::string(columns.size(), '?'), ", "));
  std::string_view sql = text;
  return {
      .columns = std::move(columns), .on_conflict = on_conflict, .statement = prepare_first(sql)};
}

Database::Statement Database::prepare_first(std::string_view& sql) {
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  check(sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                           SQLITE_PREPARE_PERSISTENT, &statement, &rest),
        connection_.get());
  sql = {rest, sql.data() + sql.size()};
  return Statement{statement};
}

Rows Database::rows_of_query(std::string_view sql) {
  keep_to_its_file();
  auto rest = sql;
  auto statement = prepare_first(rest);
  if (!statement) throw std::invalid_argument{"the query has no statement"};
  if (sqlite3_stmt_readonly(statement.get()) == 0 || sqlite3_column_count(statement.get()) == 0) {
    throw std::invalid_argument{
        "only a query that reads can be run; the tables change through the log alone"};
  }
  if (prepare_first(rest)) throw std::invalid_argument{"give one statement at a time"};
  return {statements_.emplace(sql, std::move(statement)).first->second.get(), {}};
}

Transaction::Transaction(Database& database, Database::Mode mode) : database_{database} {
  database_.run(mode == Database::Mode::read ? "BEGIN" : "BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  auto* connection = database_.connection_.get();
  if (sqlite3_get_autocommit(connection) == 0) {
    sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

}  // namespace meshledger::sqlite
