#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE_METHOD(Ledger, "health counts what the tables lack, and leaves them behind") {
  send("a", "b");
  dump();
  send("a", "b");
  REQUIRE(ask("record_work_receipt", work_receipt()));
  for (int look = 0; look < 2; ++look) {
    const auto health = call("get_health");
    CHECK(health.at("status") == "ok");
    CHECK(health.at("projection_lag") == 2);
    CHECK(health.at("messages") == 2);
    CHECK(health.at("work_receipt_count") == 1);
    CHECK(health.at("events") == 4);
    CHECK(health.at("last_event_timestamp") == to_milliseconds(now));
  }
  dump();
  CHECK(call("get_health").at("projection_lag") == 0);
}

TEST_CASE_METHOD(Ledger, "health reports a lost supervisor, and records nothing") {
  const auto workers = start_agents("f", {"kept", "lost"});
  supervise({workers[0]});
  const auto before = size();
  const auto health = call("get_health");
  CHECK(health.at("status") == "degraded");
  CHECK(health.at("lost_supervisors") == 1);
  CHECK_THAT(str(health.at("problems").at(0)), mentions("agent lost's"));
  CHECK(size() == before);

  call("list_fleets");
  CHECK(call("get_health").at("status") == "ok");
  end(workers[0], AgentStatus::complete);
  CHECK(call("get_health").at("abandoned_fleets") == 1);
}

TEST_CASE_METHOD(Ledger, "a spawned fleet is stuck after a day, and a team never") {
  join("alice");
  const auto workers = start_agents("f", {"a"});
  supervise(workers);
  if (GENERATE(false, true)) dump();
  now += 24h;
  CHECK(call("get_health").at("status") == "ok");
  now += 1ms;
  CHECK(call("get_health").at("problems") ==
        json(R"(["1 fleet running for over 24 hours, beginning with f"])"));
  end(workers[0], AgentStatus::complete);
  CHECK(call("get_health").at("status") == "ok");
}

TEST_CASE_METHOD(Ledger, "tables that cannot be trusted degrade health, and stay as evidence") {
  send("a", "b");
  dump();
  edit_rows(GENERATE("UPDATE projected SET events = 99", "DROP TABLE totals"));
  const auto health = call("get_health");
  CHECK(health.at("status") == "degraded");
  CHECK(health.at("messages") == 1);
  CHECK_FALSE(caught().empty());
}

}  // namespace
}  // namespace meshledger::testing
