#include "eventlog/log.hpp"

#include <future>

#include <fcntl.h>
#include <sys/file.h>

#include "eventlog/follower.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

void set_version(Ledger& ledger, std::string_view key, std::uint64_t version) {
  ledger.edit_log([&](lmdb::Transaction& log) {
    log.put(log.create_table("versions"), key, to_big_endian(version));
  });
}

TEST_CASE("a new ledger is private, and begins with a random id") {
  const TemporaryFolder parent;
  const auto id_in = [&](const char* name) {
    const eventlog::Log log{parent.path() / name, eventlog::Access::write, mesh::indexer()};
    CHECK(fs::status(log.folder()).permissions() == fs::perms::owner_all);
    CHECK(log.read().end() == Position{1});
    return std::get<LedgerCreated>(log.read().event({0}, Reading::typed_fields).body).ledger;
  };
  CHECK(id_in("deep/one/") == id_in("deep/one"));
  CHECK(id_in("deep/one") != id_in("two"));
}

TEST_CASE("reading creates no ledger") {
  const TemporaryFolder parent;
  CHECK_THROWS_WITH(
      eventlog::Log(parent.path() / "absent", eventlog::Access::read, mesh::indexer()),
      mentions("there is no ledger"));
  CHECK(fs::is_empty(parent.path()));
}

TEST_CASE("a reader is told that a ledger is half made, and a writer finishes it") {
  const TemporaryFolder folder;
  {
    const lmdb::Environment environment{eventlog::Log::file_in(folder.path()), lmdb::Access::write};
    if (GENERATE(false, true)) eventlog::Tables::create(environment);
  }
  const auto end_seen_with = [&](eventlog::Access access) {
    return eventlog::Log{folder.path(), access, mesh::indexer()}.read().end();
  };
  CHECK_THROWS_WITH(end_seen_with(eventlog::Access::read), mentions("is still being made"));
  CHECK(end_seen_with(eventlog::Access::write) == Position{1});
  CHECK(end_seen_with(eventlog::Access::read) == Position{1});
}

TEST_CASE("an open ledger cannot be locked exclusively") {
  Ledger ledger;
  const auto folder = Descriptor::open(ledger.path(), O_RDONLY);
  CHECK(flock(folder.number(), LOCK_EX | LOCK_NB) != 0);
  ledger.close();
  CHECK(flock(folder.number(), LOCK_EX | LOCK_NB) == 0);
}

TEST_CASE("only the last event of a command ends it") {
  Ledger ledger;
  ledger.start_agents("f", {"a"});
  const auto log = ledger.log().read();
  std::vector<bool> ends;
  for (Position position; position < log.end(); position = position.next()) {
    ends.push_back(log.event(position, Reading::typed_fields).ends_command);
  }
  CHECK(ends == std::vector{true, false, false, true, true});
}

TEST_CASE("time never decreases, whatever the clock does") {
  Ledger ledger;
  const auto start = ledger.now;
  ledger.now -= 1h;
  ledger.send("a", "b");
  CHECK(ledger.log().read().event({1}, Reading::typed_fields).time == start);
}

TEST_CASE("a batch is invisible until it commits, and leaves nothing if it does not") {
  Ledger ledger;
  {
    auto batch = ledger.log().write();
    batch.append(Actor::system(), {FleetCreated{.fleet = FleetId{"f"}}});
    CHECK(batch.end() == Position{2});
    CHECK(ledger.size() == 1);
  }
  CHECK(ledger.size() == 1);
  CHECK(ledger.caught().empty());
}

TEST_CASE("index keys do not run together, however long their parts") {
  using eventlog::IndexKey;
  CHECK(IndexKey('r', {"a:b", "c"}).bytes() != IndexKey('r', {"a", "b:c"}).bytes());
  CHECK_FALSE(IndexKey('r', {"ab"}).bytes().starts_with(IndexKey('r', {"a"}).bytes()));
  const std::string long_part(5000, 'x');
  CHECK(IndexKey('r', {long_part + "1"}).bytes() != IndexKey('r', {long_part + "2"}).bytes());
  for (const auto& part : {long_part, long_part.substr(0, 120), long_part.substr(0, 121)}) {
    CHECK(IndexKey('r', {part, part, part, part}).entry({1}).size() <= 511);
  }
}

TEST_CASE("an older index is rebuilt when the log is opened") {
  Ledger ledger;
  const auto message = ledger.send("a", "b");
  ledger.edit_log([](lmdb::Transaction& log) { log.clear(log.create_table("index")); });
  set_version(ledger, "index", 0);
  CHECK(ledger.call("ack_message", {{"agent_id", "b"}, {"message_id", message}}).at("ok") == true);
  CHECK(ledger.caught().empty());
}

TEST_CASE("the loser of a race to create a ledger leaves the winner's index current") {
  const TemporaryFolder folder;
  const auto index_version = [&](eventlog::Access access) {
    return eventlog::Log{folder.path(), access, mesh::indexer()}.read().index_version();
  };
  REQUIRE(index_version(eventlog::Access::write) == mesh::indexer().version);
  eventlog::Tables::create({eventlog::Log::file_in(folder.path()), eventlog::Access::write});
  CHECK(index_version(eventlog::Access::read) == mesh::indexer().version);
}

TEST_CASE("an index that is made anew is marked for rebuilding") {
  const TemporaryFolder folder;
  const lmdb::Environment environment{eventlog::Log::file_in(folder.path()), lmdb::Access::write};
  lmdb::Transaction unindexed{environment, lmdb::Access::write};
  unindexed.create_table("events");
  unindexed.put(unindexed.create_table("versions"), "index",
                to_big_endian(mesh::indexer().version));
  unindexed.commit();

  const auto tables = eventlog::Tables::create(environment);
  const lmdb::Transaction log{environment, lmdb::Access::read};
  CHECK(log.get(tables.versions, "index") == to_big_endian(0));
}

TEST_CASE("a newer format or index stops the process") {
  Ledger ledger;
  set_version(ledger, GENERATE("format", "index"), 99);
  CHECK_THROWS_AS(ledger.send("a", "b"), NewerLedger);
}

/// Follows the log until it has an event at `position`, or the deadline. Returns the log's end.
Position wait_for(const eventlog::Follower& follower, const eventlog::Log& log, Position position,
                  Instant deadline) {
  while (true) {
    follower.clear();
    const auto end = log.read().end();
    const auto now = Instant::clock::now();
    if (end > position || now >= deadline) return end;
    wait_for_input({follower.descriptor()}, std::min(deadline, now + follower.poll_timeout()));
  }
}

TEST_CASE("a follower returns what is there, waits for what is not, and gives up at its deadline") {
  Ledger ledger;
  const eventlog::Follower follower{ledger.log()};
  const auto now = std::chrono::steady_clock::now();
  CHECK(wait_for(follower, ledger.log(), {0}, now + 1h) == Position{1});
  CHECK(wait_for(follower, ledger.log(), {1}, now + 10ms) == Position{1});

  for (std::uint64_t next = 1; next < 50; ++next) {
    auto woken = std::async(std::launch::async,
                            [&] { return wait_for(follower, ledger.log(), {next}, now + 1h); });
    ledger.send("a", "b");
    CHECK(woken.get() == Position{next + 1});
  }
}

}  // namespace
}  // namespace meshledger::testing
