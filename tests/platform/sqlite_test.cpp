#include "platform/sqlite/sqlite.hpp"

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

struct PetsDatabase {
  PetsDatabase() {
    database.execute("CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT NOT NULL, owner TEXT)");
  }

  std::vector<std::string> rows() {
    return database.all<std::string>("SELECT id || ' ' || name || ' ' || quote(owner) FROM pets");
  }

  sqlite::Database database = sqlite::Database::in_memory();
};

TEST_CASE_METHOD(PetsDatabase, "an insert puts each value under its name, in whatever order") {
  database.insert("pets", {{"id", 1}, {"name", "rex"}, {"owner", "a"}});
  database.insert("pets", {{"owner", "b"}, {"name", "tom"}, {"id", 2}});
  database.insert("pets", {{"id", 3}, {"name", "kit"}});
  database.insert("pets", {{"id", 4}, {"name", "sam"}, {"owner", std::optional<std::string>{}}});
  CHECK(rows() == std::vector<std::string>{"1 rex 'a'", "2 tom 'b'", "3 kit NULL", "4 sam NULL"});
}

TEST_CASE_METHOD(PetsDatabase, "an insert keeps the row with its key, unless it is to replace it") {
  database.insert("pets", {{"id", 1}, {"name", "rex"}});
  database.insert("pets", {{"id", 1}, {"name", "tom"}});
  CHECK(rows() == std::vector<std::string>{"1 rex NULL"});
  database.insert("pets", {{"id", 1}, {"name", "tom"}}, sqlite::OnConflict::replace);
  CHECK(rows() == std::vector<std::string>{"1 tom NULL"});
}

TEST_CASE_METHOD(PetsDatabase, "an insert with a wrong or missing column fails, and names it") {
  CHECK_THROWS_WITH(database.insert("pets", {{"id", 1}, {"name", "rex"}, {"ownr", "a"}}),
                    "SQLite: table pets has no column named ownr");
  CHECK_THROWS_WITH(database.insert("pets", {{"id", 1}, {"owner", "a"}}),
                    "an insert into pets leaves out the column name");
  CHECK_THROWS_WITH(database.insert("pets", {{"name", "rex"}, {"owner", "a"}}),
                    "an insert into pets leaves out the column id");
  CHECK(rows().empty());
}

}  // namespace
}  // namespace meshledger::testing
