#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <boost/pfr/core.hpp>

#include "platform/concepts.hpp"
#include "platform/formats/time.hpp"
#include "platform/os/file.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace meshledger::sqlite {

struct Error : std::runtime_error {
  enum class Cause : std::uint8_t {
    /// The file is no database, or a corrupt one.
    corrupt,
    /// The database is sound, but its tables or values are not the ones that we wrote.
    altered,
    /// The disk is full or failing, or another client holds a lock.
    unavailable,
  };

  Error(Cause kind, const std::string& message) : std::runtime_error{message}, cause{kind} {}

  Cause cause;
};

struct Blob {
  std::string_view bytes;
  auto operator<=>(const Blob&) const = default;
};

/// A value of any type that SQLite has. Views last until their statement moves on.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

/// An empty optional becomes NULL, a time its milliseconds, and an enumerator what `name_of` calls
/// it. A class that wraps one value gives that: its `index`, its `content()` or its `str()`.
template <class T>
Cell cell_of(const T& value) {
  if constexpr (Optional<T>) {
    return value ? cell_of(*value) : Cell{};
  } else if constexpr (std::same_as<T, Cell> || std::same_as<T, double>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::same_as<T, Time>) {
    return to_milliseconds(value);
  } else if constexpr (requires { std::uint64_t{value.index}; }) {
    return cell_of(value.index);
  } else if constexpr (requires { value.content(); }) {
    return value.content();
  } else if constexpr (requires { value.str(); }) {
    return std::string_view{value.str()};
  } else {
    return std::string_view{value};
  }
}

/// A value and the name of its column. It points into both.
struct NamedCell {
  template <class T>
  NamedCell(std::string_view name, const T& value) : column{name}, cell{cell_of(value)} {}

  std::string_view column;
  Cell cell;
};

/// What an insert does when the table already has a row with the same key.
enum class OnConflict : std::uint8_t { ignore, replace };

/// One run of a prepared statement. Text that is bound must outlive it.
class Rows {
 public:
  Rows(sqlite3_stmt* statement, std::initializer_list<Cell> parameters);

  /// Moves to the next row, if there is one.
  bool next();
  int width() const;
  std::string_view column_name(int column) const;
  Cell cell(int column) const;

  /// The row as a struct whose fields are its columns in order, or as its only value.
  template <class Row>
  Row as() const {
    if constexpr (std::is_aggregate_v<Row>) {
      Row row{};
      int column = 0;
      boost::pfr::for_each_field(row, [&]<class T>(T& field) { field = value<T>(column++); });
      return row;
    } else {
      return value<Row>(0);
    }
  }

 private:
  struct Reset {
    void operator()(sqlite3_stmt* statement) const;
  };

  template <class T>
  T value(int column) const {
    if constexpr (Optional<T>) {
      if (std::holds_alternative<std::monostate>(cell(column))) return std::nullopt;
      return value<typename T::value_type>(column);
    } else if constexpr (std::is_enum_v<T>) {
      if (T state{}; read_name(held<std::string_view>(column), state)) return state;
      throw_unexpected(column);
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(held<std::int64_t>(column));
    } else if constexpr (std::same_as<T, std::string_view>) {
      return held<std::string_view>(column);
    } else if constexpr (std::same_as<T, Time>) {
      if (const Duration span{held<std::int64_t>(column)}; is_storable(span)) return Time{span};
      throw_unexpected(column);
    } else {
      return T{std::string{held<std::string_view>(column)}};
    }
  }

  template <class T>
  T held(int column) const {
    const auto found = cell(column);
    if (!std::holds_alternative<T>(found)) throw_unexpected(column);
    return std::get<T>(found);
  }

  [[noreturn]] void throw_unexpected(int column) const;

  std::unique_ptr<sqlite3_stmt, Reset> statement_;
};

/// A connection, for one thread at a time. It prepares each statement once, so it runs the same
/// text only once at a time. Values only ever reach SQL as parameters.
class Database {
 public:
  enum class Mode : std::uint8_t { read, write };

  Database(const Path& file, Mode mode);
  /// Reads another program's database in WAL mode, which that may be writing, and changes no file.
  static Database open_foreign(const Path& file);
  static Database in_memory() { return {":memory:", Mode::write}; }
  /// A new file for work that is thrown away if it fails.
  static Database create_unjournaled(const Path& file);

  /// For SQL from a stranger: from now on no statement can attach or write another file.
  void keep_to_its_file();

  /// Runs a stranger's query. Throws std::invalid_argument unless it is one statement that gives
  /// rows and writes nothing.
  Rows rows_of_query(std::string_view sql);

  /// Runs statements that take no parameters.
  void execute(const char* script);

  template <class... Parameters>
  Rows rows(std::string_view sql, const Parameters&... parameters) {
    return {prepared(sql), {cell_of(parameters)...}};
  }

  template <class... Parameters>
  void run(std::string_view sql, const Parameters&... parameters) {
    rows(sql, parameters...).next();
  }

  /// Adds a row, in which the columns that are not named are NULL. Throws Error if the table has no
  /// such column, or if `row` leaves out a column that is NOT NULL or part of the primary key.
  void insert(std::string_view table, std::initializer_list<NamedCell> row,
              OnConflict on_conflict = OnConflict::ignore);

  template <class Row, class... Parameters>
  std::vector<Row> all(std::string_view sql, const Parameters&... parameters) {
    std::vector<Row> found;
    for (auto each = rows(sql, parameters...); each.next();) {
      found.push_back(each.template as<Row>());
    }
    return found;
  }

  template <class Row, class... Parameters>
  std::optional<Row> first(std::string_view sql, const Parameters&... parameters) {
    auto each = rows(sql, parameters...);
    if (!each.next()) return std::nullopt;
    return each.template as<Row>();
  }

 private:
  friend class Transaction;

  struct Release {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  /// Statements begin alike, and seldom have the same length.
  struct ShortestFirst {
    using is_transparent = void;
    bool operator()(std::string_view one, std::string_view other) const {
      return one.size() != other.size() ? one.size() < other.size() : one < other;
    }
  };

  Database(const std::string& name, int flags);

  using Statement = std::unique_ptr<sqlite3_stmt, Release>;

  struct Insert {
    std::vector<std::string> columns;
    OnConflict on_conflict;
    Statement statement;
  };

  sqlite3_stmt* prepared(std::string_view sql);
  Insert prepare_insert(std::string_view table, std::initializer_list<NamedCell> row,
                        OnConflict on_conflict);
  /// Takes the first statement off `sql`. Null if there are only comments.
  Statement prepare_first(std::string_view& sql);

  std::unique_ptr<sqlite3, Release> connection_;
  std::map<std::string, Statement, ShortestFirst> statements_;
  /// By table, so that the text of an insert is made and checked only on its first use.
  std::multimap<std::string, Insert, ShortestFirst> inserts_;
};

/// Rolls back unless it is committed. One that only reads sees a single moment.
class Transaction {
 public:
  Transaction(Database& database, Database::Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { database_.run("COMMIT"); }

 private:
  Database& database_;
};

}  // namespace meshledger::sqlite
