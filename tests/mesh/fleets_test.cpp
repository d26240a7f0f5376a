#include "mesh/fleets/fleet.hpp"
#include "schema/limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using enum AgentStatus;

std::string fleet_status(Ledger& ledger) {
  const auto log = ledger.log().read();
  return std::string{name_of(mesh::status_of(mesh::History{log}, FleetId{"f"}).value())};
}

TEST_CASE("a fleet settles when its last agent ends: failure first, then interruption") {
  const auto [first, second, outcome] =
      GENERATE(table<AgentStatus, AgentStatus, const char*>({{complete, complete, "complete"},
                                                             {interrupted, complete, "abandoned"},
                                                             {failed, interrupted, "failed"},
                                                             {complete, failed, "failed"}}));
  Ledger ledger;
  const auto workers = ledger.start_agents("f", {"a", "b"});
  ledger.end(workers[0], first);
  CHECK(fleet_status(ledger) == "running");
  ledger.end(workers[1], second);
  CHECK(fleet_status(ledger) == outcome);
}

TEST_CASE("an attempt ends once") {
  Ledger ledger;
  const auto worker = ledger.start_agents("f", {"a"}).front();
  ledger.end(worker, complete);
  const auto size = ledger.size();
  ledger.end(worker, interrupted);
  CHECK(ledger.size() == size);
}

TEST_CASE("a fleet is neither empty nor over its limit, and reuses no id") {
  Ledger ledger;
  CHECK_THROWS_WITH(ledger.start_agents("f", {}), mentions("at least one agent"));
  CHECK_THROWS_WITH(ledger.start_agents("f", Names(limits::agents_per_fleet + 1, "a")),
                    mentions("at most 1000"));
  ledger.start_agents("f", {"a"});
  CHECK_THROWS_WITH(ledger.start_agents("f", {"b"}), mentions("already a fleet"));
  CHECK_THROWS_WITH(ledger.start_agents("g", {"a"}), mentions("reuses an id"));
}

TEST_CASE("collecting counts the delivered, the degraded and the lost apart") {
  Ledger ledger;
  const auto workers = ledger.start_agents("f", {"a", "b", "c"});
  ledger.end(workers[0], complete);
  ledger.end(workers[1], failed);
  const auto results = ledger.call("collect_results", {{"fleet_id", "f"}});
  CHECK(results.at("delivered") == 2);
  CHECK(results.at("degraded_agents").at(0).at("role") == "b-role");
  CHECK(results.at("lost") == 1);
  CHECK(results.at("lost_agents").at(0).at("status") == "interrupted");
  CHECK(results.at("warning").is_string());
}

TEST_CASE("an unknown fleet has no agents and no results") {
  Ledger ledger;
  CHECK(ledger.call("fleet_status", {{"fleet_id", "f"}}) == json(R"({"agents": []})"));
  CHECK(is_same_json(ledger.call("collect_results", {{"fleet_id", "f"}}),
                     json(R"({"fleet_id": "f", "total": 0, "delivered": 0,
      "lost": 0, "still_running": 0, "lost_agents": [], "degraded_agents": [], 
      "note": "There is no fleet with this id; see list_fleets.", "results": []})")));
}

}  // namespace
}  // namespace meshledger::testing
