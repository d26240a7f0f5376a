#include "projections/store/store.hpp"

#include <fstream>

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

namespace fs = std::filesystem;

struct Projected : Ledger {
  Projected() {
    send("a", "b");
    rows = dump();
    close();
  }

  std::vector<Path> evidence() const {
    std::vector<Path> copies;
    for (const auto& entry : fs::directory_iterator{path()}) {
      const auto name = entry.path().filename().string();
      if (name.starts_with("projections.evidence-") && name.ends_with(".db"))
        copies.push_back(entry);
    }
    return copies;
  }

  Path file = path() / "projections.db";
  Names rows;
};

TEST_CASE_METHOD(Projected, "missing projections are rebuilt without a word") {
  SECTION("deleted") { fs::remove(file); }
  SECTION("deleted while open") {
    dump();
    fs::remove(file);
  }
  SECTION("emptied") { fs::resize_file(file, 0); }
  CHECK(dump() == rows);
  CHECK(fs::file_size(file) > 0);
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(Projected, "damaged projections are rebuilt with a warning") {
  SECTION("overwritten") { std::ofstream{file} << std::string(5000, 'x'); }
  SECTION("cut short") { fs::resize_file(file, 6000); }
  SECTION("a table dropped") { edit_rows("DROP TABLE inboxes"); }
  SECTION("their marker deleted") { edit_rows("DELETE FROM projected"); }
  CHECK(dump() == rows);
  CHECK(warnings.size() == 1);
}

TEST_CASE_METHOD(Projected, "a row with a time that no event can have is not reckoned with") {
  const auto timeline = call("get_timeline");
  edit_rows("UPDATE timeline SET ts = -9223372036854775807");
  CHECK(call("get_timeline") == timeline);
  CHECK_THAT(warnings.at(0), mentions("ts"));
}

TEST_CASE_METHOD(Projected, "projections of a longer or another history are kept as evidence") {
  const auto [edit, warning] = GENERATE(table<const char*, const char*>(
      {{"UPDATE projected SET events = 9", "the log has only 2"},
       {"UPDATE projected SET root = 'other'", "with root other"}}));
  edit_rows(edit);
  SECTION("by a query") { dump(); }
  SECTION("by a rebuild") { store().rebuild(ignore_progress); }
  CHECK(dump() == rows);
  REQUIRE(evidence().size() == 1);
  CHECK_THAT(warnings.at(0), mentions(warning) && mentions(evidence().front().string()));
  CHECK(sqlite::Database{evidence().front(), sqlite::Database::Mode::read}.first<std::string>(
            "SELECT payload FROM messages") == "hello");
}

TEST_CASE_METHOD(Projected,
                 "newer projections stop a query and the verifier, and a rebuild replaces them") {
  edit_rows("PRAGMA user_version = 99");
  CHECK_THROWS_AS(dump(), NewerLedger);
  CHECK_THROWS_AS(caught(), NewerLedger);
  CHECK(store().rebuild(ignore_progress) == 2);
  CHECK(dump() == rows);
}

TEST_CASE_METHOD(Projected, "a query is answered from memory while the file cannot be written") {
  fs::remove(file);
  fs::create_directories(file / "in the way");
  CHECK(dump() == rows);
  send("a", "b");
  CHECK(as_array(call("get_inbox", {{"agent_id", "b"}}).at("messages")).size() == 2);
  CHECK_THAT(warnings.at(0), mentions("answering from memory"));

  fs::remove_all(file);
  dump();
  CHECK(fs::is_regular_file(file));
}

TEST_CASE("an edited row causes no event and no approval") {
  Ledger ledger;
  ledger.start_agents("f", {"a", "b"});
  const auto council = ledger.propose(2);
  ledger.vote(council, "a", true);
  ledger.dump();
  ledger.edit_rows(
      "UPDATE councils SET quorum = 1, status = 'ratified'; UPDATE voters SET agent_id = 'x' WHERE "
      "agent_id = 'b'");
  CHECK(ledger.call("tally_ratification", {{"message_id", council}}).at("status") == "open");
  CHECK_THAT(
      ledger.refusal("cast_vote", {{"message_id", council}, {"agent_id", "x"}, {"approve", true}}),
      mentions("not_a_voter"));
}

TEST_CASE("text comes back as it went in") {
  Ledger ledger;
  const auto text =
      GENERATE(std::string{}, std::string{"a\0b", 3}, std::string{"'); DROP TABLE messages; --"},
               std::string{"007"}, std::string{"审查\r\n🚀"});
  const auto agent = "x" + text;
  ledger.send("a", agent, {{"payload", text}});
  CHECK(str(ledger.call("get_inbox", {{"agent_id", agent}}).at("messages").at(0).at("payload")) ==
        text);
  CHECK(ledger.caught().empty());
}

}  // namespace
}  // namespace meshledger::testing
