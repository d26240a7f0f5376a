#include "inspect/transfer/export.hpp"
#include "inspect/transfer/import.hpp"
#include "mesh/imports/rules.hpp"
#include "schema/json/event_json.hpp"
#include "tests/support/bodies.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

std::string written_by(Ledger& ledger, const auto& write) {
  std::string text;
  ledger.store().stream([&](sqlite::Database& database) {
    write(database, [&text](std::string_view piece) { text += piece; }, ignore_progress);
  });
  return text;
}

TEST_CASE("every kind of event is read back from its readable form") {
  auto bodies = one_of_each();
  bodies.emplace_back(ImportBegan{.source = "a path that is not UTF-8: \xff"});
  for (const auto& body : bodies) {
    CAPTURE(kind_of(body));
    const auto text = to_text(readable_form_of(event_with(body)));
    CHECK(event_from(json(text)) == event_with(body));
  }
}

TEST_CASE("a readable form that is wrong is refused by the name of its field") {
  const auto [text, fault] = GENERATE(table<const char*, const char*>({
      {R"({"kind": "Nothing"})", "no kind of event 'Nothing'"},
      {R"({"kind": "AgentLost", "when": 1})", "no field 'when'"},
      {R"({"kind": "AgentLost", "body": {"fleet": "f"}})", "no field 'fleet'"},
      {R"({"kind": "AgentLost", "body": {"agent": 1}})", "'agent' should be a string"},
      {R"({"kind": "AgentLost", "position": -1})", "'position' should be a number"},
      {R"({"kind": "MessageSent", "body": {"type": "gossip"}})", "'type' should be the name"},
  }));
  CHECK_THROWS_WITH(event_from(json(text)), mentions(fault));
}

struct Imported : Ledger {
  Imported() { import(meshfleet_ledger()); }
};

TEST_CASE_METHOD(Imported, "an import exports as it came, and verifies") {
  CHECK(is_same_json(json(written_by(*this, inspect::write_export)), meshfleet_ledger()));
  CHECK(caught() == Checks{});
  CHECK(anomalies() == Checks{});
}

TEST_CASE("routing, templates and work receipts survive an export and an import") {
  Ledger first;
  first.call("register_capability", {{"agent_id", "a"},
                                     {"fleet_id", "f"},
                                     {"role", "r"},
                                     {"skills", Names{"zig"}},
                                     {"context_window", 0.1}});
  for (const bool success : {true, false, true})
    first.call("record_routing_outcome",
               {{"agent_id", "a"}, {"capability_key", "k"}, {"success", success}});
  first.call("save_fleet_template", {{"name", "n"}, {"agents", json(R"([{"role": "r", "prompt": "p",
      "runtime": "x", "model": "m", "access": "read", "cwd": "c", "isolation": "worktree",
      "workspace_binding": "w", "expects_artifact": true}])")}});
  REQUIRE(first.ask("record_work_receipt", work_receipt()));
  const auto exported = json(written_by(first, inspect::write_export));

  Ledger second;
  second.now += std::chrono::hours{1};
  second.import(exported);
  CHECK(json(written_by(second, inspect::write_export)) == exported);
  const auto question = object_of(
      {{"description", "zig"}, {"name", "n"}, {"source", "hermes-kanban"}}, work_receipt());
  for (const auto* tool : {"route_work", "spawn_from_template", "get_work_receipt"})
    CHECK(*second.ask(tool, question) == *first.ask(tool, question));
  CHECK(second.ask("record_work_receipt", work_receipt())->at("replayed") == true);
  CHECK(second.caught() == Checks{});
  CHECK(second.anomalies() == Checks{"capability.unknown_agent"});
}

TEST_CASE_METHOD(Imported, "imported events say so, and keep their own times beside ours") {
  const auto snapshot = log().read();
  for (Position position{2}; position < snapshot.end(); position = position.next()) {
    const auto event = snapshot.event(position, Reading::typed_fields);
    CHECK(event.actor == Actor::meshfleet());
    CHECK(event.time == now);
    const auto* sent = std::get_if<MessageSent>(&event.body);
    if (sent != nullptr && sent->message == MessageId{"tip"})
      CHECK(event.original_time == from_milliseconds(1'790'000'021'000));
  }
}

TEST_CASE_METHOD(Imported, "work goes on where MeshFleet left it") {
  const auto inbox = [this] { return call("get_inbox", {{"agent_id", "scout"}}).at("messages"); };
  REQUIRE(as_array(inbox()).size() == 1);
  CHECK(inbox().at(0).at("id") == "tip");
  call("ack_message", {{"agent_id", "scout"}, {"message_id", "tip"}});
  CHECK(inbox() == json("[]"));
  CHECK(call("tally_ratification", {{"message_id", "motion"}}).at("status") == "ratified");
  CHECK(as_array(call("get_discussion", {{"discussion_id", "talk"}}).at("transcript")).size() == 2);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(Imported,
                 "an imported discussion is told as the log has it, whatever the rows say") {
  const auto transcript = [this] {
    return call("get_discussion", {{"discussion_id", "talk"}}).at("transcript");
  };
  const auto honest = transcript();
  edit_rows(GENERATE(as<std::string>{},
                     "UPDATE messages SET payload = json_set(payload, '$.body', 'forged')"
                     " WHERE correlation_id = 'talk'",
                     "DELETE FROM messages WHERE correlation_id = 'talk'"));
  CHECK(transcript() == honest);
  CHECK(warnings.size() == 1);
}

TEST_CASE_METHOD(Imported, "agents that were at work are lost, and the last settles its fleet") {
  CHECK(decide(mesh::LoseAgent{AgentId{"scout"}}) == "AgentLost");
  CHECK(decide(mesh::LoseAgent{AgentId{"scout"}}).empty());
  CHECK(decide(mesh::LoseAgent{AgentId{"planner"}}) == "AgentLost FleetStatusChanged");
  CHECK(call("fleet_status", {{"fleet_id", "survey"}}).at("fleet").at("status") == "abandoned");
  CHECK(caught() == Checks{});
}

TEST_CASE("what follows an import from a clock that was ahead is not taken for backdated") {
  Ledger ledger;
  ledger.now = from_milliseconds(1'790'000'005'000);
  ledger.import(meshfleet_ledger());
  ledger.call("ack_message", {{"agent_id", "scout"}, {"message_id", "tip"}});
  ledger.send("planner", "scout", {{"fleet_id", "survey"}});
  ledger.decide(mesh::LoseAgent{AgentId{"scout"}});
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("terms that cannot be read stop an import, and are not taken for their defaults") {
  const std::string key = GENERATE("required_signoffs", "silence_policy");
  auto source = meshfleet_ledger();
  at_pointer(source, "/ratifications/motion/" + key) = "tester";
  CHECK_THROWS_WITH(Ledger{}.import(source), mentions("its " + key));
}

TEST_CASE("only a ledger in which nothing has happened takes an import") {
  Ledger ledger;
  ledger.send("a", "b");
  CHECK_THROWS_WITH(ledger.import(meshfleet_ledger()), mentions("has events already"));
  CHECK(ledger.size() == 2);
}

TEST_CASE("no cell of the CSV begins a formula, or leaves its cell") {
  const auto [name, cell] = GENERATE(table<const char*, const char*>({
      {"=1+1", R"(,"'=1+1",)"},
      {" @SUM(A1)", R"csv(," '@SUM(A1)",)csv"},
      {"-2", R"(,"'-2",)"},
      {"a;+1", R"(,"a;'+1",)"},
      {"a\",\"b", R"(,"a"",""b",)"},
      {"\t=1\r\n", R"(,"\u0009=1\u000d\u000a",)"},
      {"a-b", R"(,"a-b",)"},
  }));
  Ledger ledger;
  ledger.send(name, "b");
  const auto csv = written_by(ledger, inspect::write_timeline_csv);
  CHECK_THAT(csv, mentions(cell));
  CHECK(std::ranges::count(csv, '\n') == 2);
}

}  // namespace
}  // namespace meshledger::testing
