#include "mesh/approvers/rules.hpp"
#include "mesh/fleets/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

JsonObject note_to(const std::string& recipient, const Joined& sender) {
  return object_of(
      {{"to_agent_id", recipient}, {"type", "alert"}, {"payload", "p"}, {"token", sender.token}});
}

TEST_CASE("a name in use needs its token, and a released one becomes a new identity") {
  Ledger ledger;
  const auto alice = ledger.join("alice");
  const auto bob = ledger.join("bob");
  CHECK(ledger.refusal("join_fleet", {{"fleet", "team"}, {"name", "alice"}})
            .starts_with("name_taken"));
  CHECK(ledger.refusal("join_fleet", {{"fleet", "team"}, {"name", "alice"}, {"token", bob.token}})
            .starts_with("name_taken"));

  const auto size = ledger.size();
  CHECK(
      str(ledger.call("join_fleet", {{"fleet", "team"}, {"name", "alice"}, {"token", alice.token}})
              .at("agent_id")) == alice.id);
  CHECK(ledger.size() == size);

  REQUIRE(ledger.ask("send_message", note_to("alice", bob)));
  ledger.call("leave_fleet", {{"idempotency_key", "k"}});
  CHECK(ledger.refusal("catch_up", {{"token", alice.token}}).starts_with("bad_token"));
  CHECK(ledger.ask("send_message", note_to("alice", bob)).refusal().message ==
        "'alice' has left its fleet");
  const auto successor = ledger.join("alice");
  CHECK(successor.id != alice.id);
  CHECK(ledger.call("get_inbox", {{"token", successor.token}}).at("messages") == JsonArray{});
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("joining again may change the role") {
  Ledger ledger;
  ledger.call("join_fleet", {{"fleet", "team"}, {"name", "alice"}});
  for (int repeat = 0; repeat < 2; ++repeat)
    ledger.call("join_fleet", {{"fleet", "team"}, {"name", "alice"}, {"role", "tests"}});
  CHECK(ledger.size() == 4);
  CHECK(ledger.call("catch_up").at("role") == "tests");
  CHECK(ledger.caught() == Checks{});
}

TEST_CASE("nobody joins as a person, under a bad name, into a spawned fleet, or as a worker") {
  Ledger ledger;
  ledger.enrol("lead");
  const auto worker = ledger.start_agents("f", {"w"}).front();
  const auto refusal = [&](const std::string& fleet, const std::string& name, Fields more = {}) {
    return std::string{
        ledger.ask("join_fleet", object_of(more, object_of({{"fleet", fleet}, {"name", name}})))
            .refusal()
            .code.name};
  };
  CHECK(refusal("team", "lead") == "name_taken");
  CHECK(refusal("team", "w") == "name_taken");
  for (const auto* name : {"*", "a/b", "operator", " a", "a\n"}) {
    CHECK(refusal("team", name) == "invalid_argument");
    CHECK(refusal(name, "a") == "invalid_argument");
  }
  CHECK(refusal("f", "a") == "not_allowed");
  CHECK(refusal("team", "a", {{"token", worker.secret.token()}}) == "not_allowed");
}

TEST_CASE("names stand for ids in messages, councils and filters") {
  Ledger ledger;
  const auto alice = ledger.join("alice");
  const auto bob = ledger.join("bob");
  CHECK(ledger.ask("send_message", note_to("bob", alice))->at("recipients") ==
        to_json(Names{bob.id}));
  CHECK(ledger.ask("send_message", note_to("team/bob", alice))->at("recipients") ==
        to_json(Names{bob.id}));
  CHECK(ledger.ask("send_message", note_to("Bob", alice)).refusal().message.ends_with("(bob)"));
  CHECK(at_pointer(ledger.call("get_inbox", {{"agent_id", "bob"}}), "/messages/1/from_name") ==
        "alice");
  CHECK(
      as_array(ledger.call("get_timeline", {{"fleet_id", "team"}, {"agent_id", "bob"}}).at("rows"))
          .size() == 2);

  const auto council = ledger.call("open_ratification", {{"subject", "s"},
                                                         {"quorum", 2},
                                                         {"voters", Names{"bob", "carol"}},
                                                         {"weights", object_of({{"bob", 2}})},
                                                         {"token", alice.token}});
  CHECK(str(council.at("warning")).starts_with("'carol' is not a known agent"));
  CHECK(at_pointer(council, "/tally/names").at(bob.id) == "bob");
  const auto vote = ledger.call("cast_vote", {{"message_id", council.at("message_id")},
                                              {"agent_id", "bob"},
                                              {"approve", true},
                                              {"token", bob.token}});
  CHECK(vote.at("status") == "ratified");
}

TEST_CASE("a name that several fleets have needs its fleet, and a person's name is the person's") {
  Ledger ledger;
  const auto alice = ledger.join("alice");
  ledger.join("bob");
  ledger.call("join_fleet", {{"fleet", "other"}, {"name", "alice"}});
  ledger.close();
  CHECK(ledger.refusal("get_inbox", {{"agent_id", "alice"}}).ends_with("(other/alice)"));
  CHECK(str(ledger.call("catch_up", {{"agent_id", "team/alice"}}).at("agent_id")) == alice.id);
  const mesh::Enrol enrol{{.name = AgentId{"bob"}, .key = PublicKey::random()}};
  CHECK(ledger.decide_as_operator(enrol) == "id_taken");
  ledger.call("leave_fleet", {{"agent_id", "bob"}});
  ledger.enrol("bob");
  CHECK(ledger.ask("send_message", note_to("bob", alice))->at("recipients") == json(R"(["bob"])"));
}

TEST_CASE("a broadcast reaches those who are in the fleet now, its workers too") {
  Ledger ledger;
  const auto alice = ledger.join("alice");
  const auto bob = ledger.join("bob");
  ledger.call("leave_fleet", {{"token", ledger.join("gone").token}});
  const auto fleet = str(ledger.call("catch_up", {{"token", alice.token}}).at("fleet_id"));
  const auto helper = new_agent(fleet, "helper");
  ledger.decide(mesh::AttachAgent{helper});
  ledger.end(ledger.start(helper.attempt), AgentStatus::failed);

  CHECK(ledger.ask("send_message", note_to("*", alice))->at("recipients") ==
        to_json(Names{bob.id, "helper"}));
  CHECK(at_pointer(ledger.call("fleet_status", {{"fleet_id", "team"}}), "/fleet/status") ==
        "running");
  CHECK(ledger.caught() == Checks{});
  CHECK(ledger.anomalies() == Checks{});
}

TEST_CASE("a joined agent shows when it was last active, and is no worker to wait for or to lose") {
  Ledger ledger;
  const auto alice = ledger.join("alice");
  ledger.join("bob");
  const auto joined_at = ledger.now;
  ledger.now += 5s;
  REQUIRE(ledger.ask("send_message", note_to("bob", alice)));
  ledger.now += 48h;

  const auto agents = ledger.call("fleet_status", {{"fleet_id", "team"}}).at("agents");
  CHECK(agents.at(0).at("last_active_at") == to_milliseconds(joined_at + 5s));
  CHECK(agents.at(1).at("last_active_at") == to_milliseconds(joined_at));
  CHECK(agents.at(1).at("status") == "running");
  const auto results = ledger.call("collect_results", {{"fleet_id", "team"}, {"wait_ms", 50000}});
  CHECK(results.at("lost") == 0);
  CHECK(results.at("still_running") == 0);

  for (const auto* name : {"alice", "bob"}) ledger.call("leave_fleet", {{"agent_id", name}});
  CHECK(ledger.anomalies() == Checks{});
}

TEST_CASE("the verifier catches a stolen name, and the word of an agent that has left") {
  Ledger ledger;
  const auto alice = ledger.join("alice");
  const FleetId fleet{str(ledger.call("catch_up", {{"token", alice.token}}).at("fleet_id"))};
  SECTION("a second holder") {
    ledger.forge(Actor::the_operator(), {AgentJoined{.agent = AgentId::fresh(),
                                                     .fleet = fleet,
                                                     .name = "alice",
                                                     .key = PublicKey::random()}});
  }
  SECTION("after leaving") {
    ledger.call("leave_fleet", {{"token", alice.token}});
    ledger.forge(Actor::joined(AgentId{alice.id}),
                 {RoleChanged{.agent = AgentId{alice.id}, .role = "r"}});
  }
  CHECK(ledger.caught() == Checks{"event.unlawful"});
}

}  // namespace
}  // namespace meshledger::testing
