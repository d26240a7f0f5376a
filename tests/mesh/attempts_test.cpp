#include "mesh/attempts/rules.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/fleets/fleet.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

struct Queue : Ledger {
  /// Queues an agent in a fleet of its own, which has the same name.
  AttemptQueued queue(const std::string& name, Allowance allowance,
                      const std::string& runtime = "x",
                      const std::optional<Worker>& parent = std::nullopt) {
    auto one = new_agent(name, name, parent ? std::optional{AgentId{parent->id}} : std::nullopt);
    one.attempt.allowance = allowance;
    one.attempt.runtime = runtime;
    REQUIRE(spawn(one, parent) == "FleetCreated AgentSpawned AttemptQueued");
    return one.attempt;
  }

  std::string spawn(const mesh::NewAgent& one, const std::optional<Worker>& parent) {
    return decide(mesh::SpawnFleet{.fleet = {.fleet = one.agent.fleet}, .new_agents = {one}},
                  parent);
  }

  Names due() {
    Names names;
    for (const auto& attempt : mesh::plan_queue(mesh::Present{log().read()}, now).to_start)
      names.push_back(attempt.agent.str());
    return names;
  }

  AgentStatus status(const std::string& name) {
    return mesh::status_of(mesh::History{log().read()}, AgentId{name});
  }

  std::string fail_and_retry(const Worker& worker, AttemptQueued& attempt) {
    attempt.attempt = AttemptId::fresh();
    ++attempt.number;
    return decide(mesh::EndAttempt{.ending = {.attempt = worker.attempt,
                                              .agent = attempt.agent,
                                              .status = AgentStatus::failed},
                                   .retry = attempt});
  }
};

constexpr Allowance one_at_a_time{.overall = 1, .per_runtime = 1};
constexpr Allowance plenty{.overall = 9, .per_runtime = 9};

TEST_CASE_METHOD(Queue, "the oldest attempts start, while their runtime and the whole have room") {
  constexpr Allowance allowance{.overall = 3, .per_runtime = 2};
  const auto first = queue("a", allowance);
  for (const auto* name : {"b", "c"}) queue(name, allowance);
  for (const auto* name : {"d", "e"}) queue(name, allowance, "y");
  CHECK(due() == Names{"a", "b", "d"});
  CHECK(status("a") == AgentStatus::pending);

  const auto worker = start(first);
  CHECK(due() == Names{"b", "d"});
  end(worker, AgentStatus::complete);
  CHECK(due() == Names{"b", "c", "d"});
}

TEST_CASE_METHOD(Queue, "a worker lends its place to one child, so a full house cannot deadlock") {
  const auto parent = start(queue("parent", one_at_a_time));
  queue("stranger", one_at_a_time);
  const auto first = queue("first", one_at_a_time, "x", parent);
  queue("second", one_at_a_time, "x", parent);
  CHECK(due() == Names{"first"});
  const auto child = start(first);
  CHECK(due().empty());
  end(child, AgentStatus::complete);
  CHECK(due() == Names{"second"});
  end(parent, AgentStatus::complete);
  CHECK(due() == Names{"stranger"});
}

TEST_CASE_METHOD(Queue, "an agent is running until its last try has ended, and retries go first") {
  auto attempt = queue("a", one_at_a_time);
  queue("b", one_at_a_time);
  for (int retry = 0; retry < 2; ++retry) {
    CHECK(fail_and_retry(start(attempt), attempt) == "AttemptEnded AttemptQueued");
    CHECK(status("a") == AgentStatus::running);
    CHECK(due() == Names{"a"});
  }
  CHECK(fail_and_retry(start(attempt), attempt) == "invalid_argument");
  CHECK(caught().empty());
}

TEST_CASE_METHOD(Queue, "a request to stop outranks a retry, and keeps an attempt from starting") {
  auto running = queue("a", plenty);
  const auto worker = start(running);
  const auto waiting = queue("b", plenty);
  for (const auto* fleet : {"a", "b"})
    CHECK(decide(mesh::Cancel{.fleet = FleetId{fleet}}) == "StopRequested");
  CHECK(decide(mesh::Cancel{.fleet = FleetId{"a"}}).empty());

  CHECK(fail_and_retry(worker, running) == "AttemptEnded FleetStatusChanged");
  CHECK(due().empty());
  CHECK_THROWS_WITH(start(waiting), mentions("not waiting to start"));
}

TEST_CASE_METHOD(Queue, "workers spawn only so deep, and cancelling reaches all the way down") {
  const auto top = start(queue("top", plenty));
  const auto middle = start(queue("middle", plenty, "x", top));
  const auto bottom = start(queue("bottom", plenty, "x", middle));
  CHECK(spawn(new_agent("deep", "deep", AgentId{"bottom"}), bottom) == "too_deep");
  CHECK(spawn(new_agent("orphan", "orphan"), bottom) == "invalid_argument");

  CHECK(decide(mesh::Cancel{.fleet = FleetId{"top"}}, middle) == "not_allowed");
  CHECK(decide(mesh::Cancel{.fleet = FleetId{"top"}, .agent = AgentId{"middle"}}) ==
        "unknown_agent");
  end(middle, AgentStatus::complete);
  CHECK(decide(mesh::Cancel{.fleet = FleetId{"middle"}}, top) == "StopRequested");
  CHECK(mesh::History{log().read()}.has(mesh::keys::stop_request(bottom.attempt)));
  CHECK(caught().empty());
}

TEST_CASE_METHOD(Queue, "a worker sets the timeout of what it spawned, and not its own") {
  const auto parent = start(queue("parent", plenty));
  queue("child", plenty, "x", parent);
  const auto set = [&](const char* fleet) {
    return decide(mesh::SetTimeout{{.fleet = FleetId{fleet}, .timeout = Duration{5}}}, parent);
  };
  CHECK(set("parent") == "not_allowed");
  CHECK(set("child") == "FleetTimeoutSet");
  CHECK(set("child").empty());
  CHECK(set("none") == "unknown_fleet");
}

TEST_CASE_METHOD(Queue, "a worker gives its children no more access than it has") {
  using Access = std::optional<FileAccess>;
  static constexpr auto read = FileAccess::read;
  static constexpr auto write = FileAccess::write;
  const auto [own, given, is_allowed] =
      GENERATE(table<Access, Access, bool>({{read, read, true},
                                            {read, {}, false},
                                            {read, write, false},
                                            {{}, read, true},
                                            {{}, {}, true},
                                            {{}, write, false},
                                            {write, {}, true},
                                            {write, write, true}}));
  auto parent = new_agent("parent", "parent");
  parent.agent.access = own;
  spawn(parent, std::nullopt);
  auto child = new_agent("child", "child", parent.agent.agent);
  child.agent.access = given;
  CHECK((spawn(child, start(parent.attempt)) != "not_allowed") == is_allowed);
}

}  // namespace
}  // namespace meshledger::testing
