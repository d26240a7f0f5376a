#include "mcp/status/alerts.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"
#include "tests/support/runs.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/dispatch/wait_mark.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

struct AlertLedger : Ledger {
  mcp::Alerts alerts() { return store().ask(mcp::alerts_of, log()); }

  Names concerns() {
    Names names;
    for (const auto& concern : alerts().concerns)
      names.push_back(fmt::format("{} {}", concern.kind_name(), concern.subject));
    return names;
  }
};

TEST_CASE_METHOD(AlertLedger,
                 "a lost worker comes before a failed one, and both are let go in a day") {
  const auto workers = start_agents("f", {"a", "b", "c"});
  end(workers[0], AgentStatus::complete);
  supervise({workers[1]});
  call("list_fleets");
  now += 1ms;
  end(workers[1], AgentStatus::failed);
  CHECK(concerns() == Names{"lost c-role", "failed b-role"});
  now += 24h;
  CHECK(concerns() == Names{"failed b-role"});
  now += 1ms;
  CHECK(concerns().empty());
}

TEST_CASE_METHOD(AlertLedger,
                 "a worker is silent five minutes after its start or its last output") {
  const auto workers = start_agents("f", {"mute", "talker"});
  supervise(workers);
  const auto output = workers::AttemptFolder{path(), workers[1].attempt}.output();
  write_file(output, "working\n");
  last_write_time(output, std::chrono::file_clock::from_sys(now + 1h));
  now += 5min - 1ms;
  CHECK(concerns().empty());
  now += 1ms;
  CHECK(concerns() == Names{"silent mute-role"});
  now += 2h;
  CHECK(concerns() == Names{"silent mute-role", "silent talker-role"});
}

TEST_CASE_METHOD(AlertLedger,
                 "a worker's silence is counted from the end of its last wait for mail") {
  const auto workers = start_agents("f", {"patient"});
  supervise(workers);
  now += 1h;
  workers::mark_wait({path(), workers[0].attempt}, now);
  now += 5min - 1ms;
  CHECK(concerns().empty());
  now += 1ms;
  CHECK(concerns() == Names{"silent patient-role"});
}

TEST_CASE_METHOD(AlertLedger, "a task's worker is not silent while it waits for what it nested") {
  supervise(start_agents("f", {"parent"}));
  const auto task = task_named("task", run_named("run").graph, 0);
  const auto move = [&task](TaskPhase to) {
    return TaskMoved{.task = task.task,
                     .run = task.run,
                     .graph = task.graph,
                     .to = to,
                     .agent = AgentId{"parent"}};
  };
  forge(Actor::system(), {task, move(TaskPhase::starting), move(TaskPhase::waiting_children)});
  now += 1h;
  CHECK(concerns().empty());
  forge(Actor::system(), {move(TaskPhase::running)});
  now += 5min - 1ms;
  CHECK(concerns().empty());
  now += 1ms;
  CHECK(concerns() == Names{"silent parent-role"});
}

TEST_CASE_METHOD(AlertLedger,
                 "mail is old after ten minutes, once for each inbox, and no proposal is") {
  propose(1, {{"voters", Names{"b", "voter"}}});
  const auto first = send("a", "b");
  send("a", "b");
  call("ack_message", {{"agent_id", "c"}, {"message_id", send("a", "c")}});
  now += 10min;
  CHECK(concerns().empty());
  now += 1ms;
  REQUIRE(concerns() == Names{"unacknowledged b"});
  CHECK(alerts().concerns[0].message == MessageId{first});
}

TEST_CASE_METHOD(AlertLedger,
                 "a council is a concern in its last hour, and waits no longer after it") {
  enrol("lead-person");
  const Names voters{"lead-person", "b"};
  propose(2, {{"subject", "timeless"}, {"voters", voters}});
  propose(2, {{"subject", "timed"}, {"voters", voters}, {"deadline", now + 61min}});
  vote(propose(1, {{"subject", "settled"}, {"voters", voters}, {"deadline", now + 1min}}), "b",
       true);
  const auto votes = alerts().votes;
  REQUIRE(votes.size() == 2);
  CHECK(votes[0].terms.subject.content() == "timed");
  CHECK(votes[0].people == std::vector{AgentId{"lead-person"}});
  CHECK(concerns().empty());
  now += 1min;
  CHECK(concerns() == Names{"deadline timed"});
  now += 1h;
  CHECK(concerns().empty());
  CHECK(alerts().votes.size() == 1);
}

}  // namespace
}  // namespace meshledger::testing
