#include "inspect/verify/verify.hpp"

#include <fstream>

#include "mesh/attempts/permissions.hpp"
#include "mesh/attempts/rules.hpp"
#include "mesh/budgets/rules.hpp"
#include "mesh/councils/ballots.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/discussions/rules.hpp"
#include "mesh/runs/rules.hpp"
#include "projections/store/tables.hpp"
#include "tests/support/bridges.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/landing.hpp"
#include "tests/support/runs.hpp"
#include "tests/support/sessions.hpp"
#include "tests/support/ssh_signer.hpp"

namespace meshledger::testing {
namespace {

/// A ledger with an open council that "a" has approved with its key.
struct Audited : WorkLedger {
  /// It continues `imported`, unless that is null.
  explicit Audited(const Json& imported = {}) : workers{enlist_after(imported)} {
    vote(council.str(), "a", true, {{"token", workers[0].secret.token()}});
    call("ack_message", {{"agent_id", "b"}, {"message_id", message.str()}});
    dump();
  }

  std::vector<Worker> enlist_after(const Json& imported) {
    if (!imported.is_null()) import(imported);
    return start_agents("f", {"a", "b", "chief", "spare"});
  }

  /// Changes what is stored at a position: its hashes, then its record.
  void edit_stored(std::uint64_t position, const std::function<void(std::string&)>& edit) {
    edit_log([&](lmdb::Transaction& log) {
      const auto events = log.create_table("events");
      std::string value{log.get(events, to_big_endian(position)).value()};
      edit(value);
      log.put(events, to_big_endian(position), value);
    });
  }

  void replace_stored(std::uint64_t position, const std::string& from, const std::string& to) {
    edit_stored(position,
                [&](std::string& value) { value.replace(value.find(from), from.size(), to); });
  }

  /// Appends the acknowledgement that the rules would, after `edit` has changed its envelope.
  void append_edited(const std::function<void(Event&)>& edit) {
    call("ack_message", {{"agent_id", "b"}, {"message_id", council.str()}});
    auto event = log().read().event({size() - 1}, Reading::with_text);
    const auto position = event.position.index;
    REQUIRE(position % 2 == 0);  // So its only hash is its leaf.
    edit(event);
    const auto record = encode_record(event);
    edit_stored(position, [&](std::string& value) {
      value = std::string{eventlog::hash_leaf(Record{record}.event_bytes()).view()} + record;
    });
  }

  void erase(const char* table, const std::string& key) {
    edit_log([&](lmdb::Transaction& log) {
      auto cursor = log.cursor(log.create_table(table));
      REQUIRE(cursor.seek(key).value().key == key);
      cursor.erase();
    });
  }

  void plant_in_index(const std::string& entry) {
    edit_log([&](lmdb::Transaction& log) { log.put(log.create_table("index"), entry, ""); });
  }

  /// Gives rows to the tables that the usual messages and votes leave empty.
  void fill_remaining_tables() {
    decide(mesh::Ask{.discussion = DiscussionId{"d"},
                     .message = MessageId::fresh(),
                     .attempt = AttemptId::fresh(),
                     .fleet = FleetId{"f"},
                     .asker = AgentId{"a"},
                     .peer = AgentId{"b"},
                     .body = Text::salted("q"),
                     .max_turns = 2,
                     .timeout = Duration{1000},
                     .turn_timeout = Duration{1000},
                     .wake_options = mesh::WakeOptions{.attempt = new_agent("f", "b").attempt,
                                                       .hourly_quota = 1}});
    decide_as_operator(
        mesh::SetBudget{{.account = Account::of(FleetId{"f"}), .budget = {.cost = 9}}});
    decide(mesh::Charge{.attempt = workers[2].attempt,
                        .agent = AgentId{"chief"},
                        .models = {{.model = "m", .usage = {.input_tokens = 1, .cost = 1}}}});
    decide(mesh::RecordPermission{
        {.attempt = workers[2].attempt, .agent = AgentId{"chief"}, .request = Text::salted("r")}});
    decide(mesh::EndAttempt{
        .ending = {
            .attempt = workers[2].attempt,
            .agent = AgentId{"chief"},
            .status = AgentStatus::failed,
            .artifacts = {{.path = "a"}},
            .diagnostics = {{.code = "C", .message = Text::salted("m")}},
            .worktree = WorktreeState{
                .path = "p", .branch = "b", .base = "0", .commit = "1", .changed_files = {"a"}}}});
    redact({{message_position}});
    enrol("person");
    call("record_routing_outcome", {{"agent_id", "a"}, {"capability_key", "k"}, {"success", true}});
    REQUIRE(ask("record_work_receipt", work_receipt()));
    make_repository();
    call("claim_paths", {{"paths", Names{"a"}}, {"token", join("alice").token}});
    send("team/alice", "b");
    auto run = run_named("run", false);
    run.tasks = {task_named("task", run.graph, 0, false)};
    run.tasks.front().auto_start = false;
    decide_as_operator(run);
    decide_as_operator(mesh::PatchRun{.run = run.run.run, .patch = Text::salted("{}")});
    decide_as_operator(mesh::ClaimTask{
        .task = TaskId{"task"}, .agent = AgentId{join("bob").id}, .lease = Duration{9}});
    call("report_task", {{"task_id", "task"}, {"agent_id", "bob"}, {"result", "r"}});
    const AgentId remote{"remote"};
    decide(mesh::OpenCouncil{.council = MessageId::fresh(),
                             .fleet = FleetId{"f"},
                             .proposer = AgentId{"a"},
                             .subject = Text::salted("s"),
                             .payload = Text::salted("p"),
                             .quorum = 1,
                             .voters = std::vector{remote},
                             .change = Change{},
                             .pinned = {{.name = remote, .key = SshSigner{}.key()}}});
    cross_each_bridge(*this);
    play_session(*this);
    finish(fail_and_revise(start_author("author"), "c1"), "c2");
    queue("landing", "author");
    land("landing");
    decide_as_operator(
        mesh::Discard{{.repository = Repository{"r"}, .branch = "b", .commit = "c"}});
    dump();
  }

  std::vector<Worker> workers;
  std::uint64_t message_position = size();
  MessageId message{send("chief", "b")};
  MessageId council{propose(2, {{"proposer", "chief"}, {"voters", Names{"a", "b"}}})};
  std::string spare_message = send("chief", "a");
};

TEST_CASE_METHOD(Audited, "an honest ledger is clean, and is counted") {
  const auto report = call("verify_ledger");
  CHECK(report.at("ok") == true);
  CHECK(report.at("findings") == json("[]"));
  CHECK(report.at("counts") ==
        json(R"({"fleets": 1, "agents": 4, "messages": 3, "receipts": 2, "ratifications": 1})"));
  CHECK(str(report.at("log").at("root")) == log().read().root({size()}).hex());
  CHECK(as_array(report.at("undetectable")).size() == 6);
}

TEST_CASE("an edit to any column of any table is caught") {
  Audited ledger{meshfleet_ledger()};
  ledger.fill_remaining_tables();
  REQUIRE(ledger.caught().empty());
  for (const auto& table : projections::tables) {
    const auto columns = ledger.store().ask([&](sqlite::Database& database) {
      return database.all<std::string>("SELECT name FROM pragma_table_info(?)", table.name);
    });
    for (const auto& column : columns) {
      CAPTURE(table.name, column);
      ledger.edit_rows(fmt::format(
          "UPDATE {0} SET {1} = iif(typeof({1}) = 'integer', {1} + 1000, coalesce({1}, '') || 'x')",
          table.name, column));
      CHECK_FALSE(ledger.caught().empty());
      ledger.store().rebuild(ignore_progress);
    }
  }
  CHECK(ledger.caught().empty());
}

TEST_CASE_METHOD(Audited, "each kind of change to the projections has its check") {
  const auto [edit, check] = GENERATE(table<const char*, const char*>({
      {"UPDATE votes SET approve = 0", "projection.row_mismatch"},
      {"UPDATE messages SET payload = CAST(payload AS BLOB) WHERE type = 'question'",
       "projection.row_mismatch"},
      {"DELETE FROM votes", "projection.missing_row"},
      {"INSERT INTO inboxes VALUES ('b', 999, 'invented')", "projection.unexpected_row"},
      {"INSERT INTO inboxes VALUES (x'00', 'text', 'invented')", "projection.unexpected_row"},
      {"DROP TABLE votes", "projection.schema_mismatch"},
      {"ALTER TABLE votes RENAME TO hidden; CREATE VIEW votes AS SELECT * FROM hidden",
       "projection.schema_mismatch"},
      {"DELETE FROM projected", "projection.schema_mismatch"},
      {"PRAGMA user_version = 0", "projection.schema_mismatch"},
      {"UPDATE projected SET events = events + 1", "projection.ahead_of_log"},
      {"UPDATE projected SET events = events - 1", "projection.foreign_history"},
      {"PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, '(message_id)', "
       "'(agent_id)')"
       " WHERE name = 'receipts_by_message'",
       "projection.corrupt"},
  }));
  CAPTURE(edit);
  edit_rows(edit);
  CHECK(caught() == Checks{check});
  CHECK(caught() == Checks{check});  // Nothing was repaired.
}

TEST_CASE_METHOD(Audited, "a finding names the row, and what was expected and found") {
  edit_rows("UPDATE votes SET approve = 0");
  CHECK(call("verify_ledger").at("findings").at(0) ==
        object_of({{"severity", "error"},
                   {"check", "projection.row_mismatch"},
                   {"subject", "votes " + council.str() + ":a"},
                   {"detail", "approve should be 1 but is 0"},
                   {"class", "caught"}}));
}

TEST_CASE_METHOD(Audited,
                 "projections that lag are compared where they stand, and are not caught up") {
  const auto projected = size();
  send("a", "b");
  for (int run = 0; run < 2; ++run) {
    const auto report = inspect::verify(log(), {}, ignore_progress);
    CHECK(report.is_clean());
    CHECK(report.log.value().compared_at == Position{projected});
    CHECK(report.counts.messages == 4);
  }
}

TEST_CASE_METHOD(Audited, "unreadable projections are an anomaly, and missing ones are nothing") {
  close();
  std::ofstream{path() / "projections.db"} << std::string(5000, 'x');
  CHECK(caught().empty());
  CHECK(anomalies() == Checks{"projection.not_compared"});
  std::filesystem::remove(path() / "projections.db");
  CHECK(anomalies().empty());
  CHECK_FALSE(std::filesystem::exists(path() / "projections.db"));
}

TEST_CASE_METHOD(Audited,
                 "a change to stored bytes is caught, even with no projections to compare") {
  std::string check;
  SECTION("text") {
    replace_stored(message_position, "hello", "jello");
    check = "text.digest_mismatch";
  }
  SECTION("a typed field") {
    replace_stored(message_position, "chief", "thief");
    check = "event.hash_mismatch";
  }
  SECTION("a node of the tree") {
    edit_stored(3, [](std::string& value) { value.at(Digest::size + 1) ^= 1; });
    check = "tree.hash_mismatch";
  }
  SECTION("a record cut short") {
    edit_stored(size() - 3, [](std::string& value) { value.resize(value.size() - 100); });
    check = "event.unreadable";
  }
  SECTION("a record deleted") {
    erase("events", to_big_endian(message_position));
    check = "event.missing";
  }
  SECTION("text removed") {
    auto event = log().read().event({message_position}, Reading::typed_fields);
    edit_stored(message_position, [&](std::string& value) {
      value = value.substr(0, Digest::size) + encode_record(event);
    });
    check = "text.missing";
  }
  close();
  std::filesystem::remove(path() / "projections.db");
  CHECK(caught().count(check) == 1);
}

TEST_CASE_METHOD(Audited, "a log cut short is caught by its projections and its index") {
  erase("events", to_big_endian(size() - 1));
  const auto checks = caught();
  CHECK(std::set(checks.begin(), checks.end()) == std::set<std::string>{"projection.ahead_of_log",
                                                                        "index.unexpected_entry",
                                                                        "index.missing_entry"});
}

TEST_CASE_METHOD(Audited, "an index entry that is missing, invented or stale is caught") {
  SECTION("missing") {
    erase("index", mesh::keys::acknowledgement(message, AgentId{"b"}).entry({size() - 1}));
    CHECK(caught() == Checks{"index.missing_entry"});
  }
  SECTION("invented") {
    plant_in_index(mesh::keys::agent(AgentId{"ghost"}).entry({2}));
    CHECK(caught() == Checks{"index.unexpected_entry"});
  }
  SECTION("stale") {
    vote(council.str(), "b", true);
    plant_in_index(eventlog::IndexKey{'o', {council.str()}}.entry({message_position + 2}));
    CHECK(caught() == Checks{"index.unexpected_entry"});
  }
}

TEST_CASE_METHOD(Audited, "a false envelope is caught though its hash is right") {
  using Edit = std::function<void(Event&)>;
  const auto [edit, check] = GENERATE(table<Edit, const char*>({
      {[](Event& event) { event.time = {}; }, "event.time_reversed"},
      {[](Event& event) { event.position = {1}; }, "event.position_mismatch"},
      {[](Event& event) { event.original_time = Time{}; }, "event.backdated"},
      {[](Event& event) { event.ends_command = false; }, "event.unfinished_command"},
      {[](Event& event) { event.actor.assurance = Assurance::authenticated; }, "event.unlawful"},
  }));
  append_edited(edit);
  CHECK(caught().count(check) == 1);
}

TEST_CASE_METHOD(Audited, "an intact event of a later version leaves no verdict") {
  append_edited([](Event& event) { ++event.version; });
  CHECK_THROWS_AS(caught(), NewerLedger);
}

TEST_CASE_METHOD(Audited, "an appended event that the rules would refuse is caught") {
  const AgentId b{"b"};
  const Vote approval{.voter = b, .approve = true};
  const std::vector<Body> forgeries{
      MessageAcknowledged{.message = message, .agent = AgentId{"a"}},
      MessageAcknowledged{.message = message, .agent = b},
      MessageSeen{.message = message, .agent = b},
      ReceiptWritten{.message = council, .agent = b, .action = "r-ack"},
      BallotCast{.council = council, .vote = {.voter = AgentId{"chief"}, .approve = true}},
      BallotCast{.council = council, .vote = {.voter = b, .approve = false, .sequence = 4}},
      BallotCast{.council = council, .vote = approval},  // Decisive, with no resolution after it.
      CouncilResolved{.council = council, .status = CouncilStatus::ratified, .counted = {approval}},
      FleetStatusChanged{.fleet = FleetId{"f"}, .status = FleetStatus::complete},
      AttemptEnded{
          .attempt = workers[0].attempt, .agent = AgentId{"a"}, .status = AgentStatus::failed},
      LedgerCreated{.ledger = LedgerId::fresh()},
      log().read().event({message_position}, Reading::with_text).body,
  };
  const auto& forgery = forgeries.at(GENERATE(range<std::size_t>(0, 12)));
  CAPTURE(kind_of(forgery));
  forge(Actor::the_operator(), {forgery});
  dump();
  CHECK(caught().count("event.unlawful") == 1);
}

TEST_CASE_METHOD(Audited, "an authenticated ballot cannot be minted without its voter's key") {
  const MessageId second{propose(1, {{"proposer", "chief"}})};
  const Vote vote{.voter = AgentId{"b"}, .approve = false};
  const auto seal = [&](const SecretKey& signer, const MessageId& about) {
    const auto snapshot = log().read();
    const mesh::History history{snapshot};
    const auto statement =
        mesh::ballot_statement(history.ledger(), history.known(mesh::keys::council(about)), vote);
    return Seal{.key = signer.public_key(), .signature = signer.sign(statement)};
  };
  BallotCast ballot{.council = second, .vote = vote};
  Checks expected{"ballot.bad_signature"};
  SECTION("unsigned") {}
  SECTION("with another key") { ballot.seal = seal(SecretKey::generate(), second); }
  SECTION("signed for another council") { ballot.seal = seal(workers[1].secret, council); }
  SECTION("but it can with it") {
    ballot.seal = seal(workers[1].secret, second);
    expected.clear();
  }
  forge(workers[1].actor(), {ballot});
  CHECK(caught() == expected);
}

TEST_CASE("names that the ledger does not know are anomalies, and not errors") {
  Ledger ledger;
  ledger.start_agents("f", {"a"});
  ledger.vote(ledger.propose(1, {{"fleet_id", "other"}, {"voters", Names{"a"}}}), "a", true);
  ledger.call("receipt",
              {{"agent_id", "x"}, {"message_id", ledger.send("a", "x")}, {"action", "noted"}});
  CHECK(ledger.caught().empty());
  CHECK(ledger.anomalies() == Checks{"inbox.unknown_agent", "message.orphan_fleet",
                                     "message.unknown_recipient", "ratification.orphan_fleet",
                                     "receipt.unknown_agent"});
}

TEST_CASE_METHOD(Audited,
                 "the tool lists a bounded number of findings, errors first, and counts all") {
  for (int count = 0; count < 150; ++count) send("a", "b", {{"fleet_id", "unknown"}});
  edit_rows("DELETE FROM votes");
  const auto report = call("verify_ledger");
  CHECK(report.at("errors") == 1);
  CHECK(report.at("warnings") == 150);
  CHECK(as_array(report.at("findings")).size() == 100);
  CHECK(report.at("findings").at(0).at("class") == "caught");
  CHECK(report.at("findings").at(1).at("class") == "anomaly");
  CHECK(report.at("findings_omitted") == 51);
}

}  // namespace
}  // namespace meshledger::testing
