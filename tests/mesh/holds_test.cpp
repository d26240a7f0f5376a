#include "mesh/attempts/holds.hpp"

#include "mesh/attempts/rules.hpp"
#include "mesh/runs/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"
#include "tests/support/runs.hpp"

namespace meshledger::testing {
namespace {

struct Providers : Ledger {
  /// Opens a run of one task, both called `name`, whose worker meets a usage limit of an hour.
  void meet_limit(const std::string& name, const std::string& host, const std::string& runtime) {
    auto run = run_named(name);
    run.graph.size = 1;
    auto& order = run.tasks.emplace_back(task_named(name, run.graph, 0)).worker.value();
    order.host = host;
    order.runtime = runtime;
    decide_as_operator(run);

    const auto agent = task(name).state.agent.value();
    const auto attempt = mesh::History{log().read()}.known(mesh::keys::tries(agent)).attempt;
    decide(mesh::ReportTask{
        {.task = TaskId{name}, .agent = agent, .failure = FailureKind::usage_limit}});
    const UsageLimit limit{.host = host, .runtime = runtime, .until = now + std::chrono::hours{1}};
    decide(mesh::EndAttempt{.ending = {.attempt = attempt,
                                       .agent = agent,
                                       .status = AgentStatus::failed,
                                       .usage_limit = limit}});
    REQUIRE(task(name).phase() == TaskPhase::waiting_provider);
  }

  mesh::Task task(const std::string& name) {
    return mesh::Task::known(mesh::History{log().read()}, TaskId{name});
  }

  bool is_on_hold(std::string_view host, std::string_view runtime) {
    return mesh::hold_on(mesh::History{log().read()}, host, runtime, now).has_value();
  }
};

TEST_CASE_METHOD(Providers, "cancelling a waiting task ends the hold of its own runtime and host") {
  meet_limit("cancelled", "here", "claude");
  meet_limit("on another runtime", "here", "codex");
  meet_limit("on another host", "there", "claude");

  decide_as_operator(mesh::CancelGraph{GraphId{"cancelled"}});
  CHECK_FALSE(is_on_hold("here", "claude"));
  CHECK(is_on_hold("here", "codex"));
  CHECK(is_on_hold("there", "claude"));

  meet_limit("later", "here", "claude");
  CHECK(is_on_hold("here", "claude"));
  CHECK(caught() == Checks{});
}

}  // namespace
}  // namespace meshledger::testing
