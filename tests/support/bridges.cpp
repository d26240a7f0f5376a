#include "tests/support/bridges.hpp"

#include "mesh/a2a/rules.hpp"
#include "mesh/letters/rules.hpp"
#include "mesh/runs/delegations.hpp"
#include "tests/support/runs.hpp"

namespace meshledger::testing {

void cross_each_bridge(Ledger& ledger) {
  const Position filing{ledger.size()};
  ledger.decide_as_operator(mesh::FileLetter{
      {.letter = fresh_uuid(), .sender = "a", .recipient = "b", .body = Text::salted("Hello.")}});
  ledger.decide_as_operator(mesh::ReadLetter{filing});

  const auto task = FleetId::fresh();
  const auto worker = new_agent(task.str(), fresh_uuid());
  ledger.decide_as_operator(mesh::ReceiveA2aMessage{
      .message = {.task = task,
                  .context = "c",
                  .message = "m",
                  .parts = {{.content = Text::salted("Do.")}}},
      .delivery = emit(FleetCreated{.fleet = task}, worker.agent, worker.attempt)});
  ledger.end(ledger.start(worker.attempt), AgentStatus::complete);

  auto run = run_named(fresh_uuid(), false);
  auto& abroad = run.tasks.emplace_back(task_named(fresh_uuid(), run.graph, 0, false));
  abroad.executor = Executor::remote_mesh;
  abroad.assignee = AgentId{"far"};
  abroad.worker.reset();
  ledger.decide_as_operator(run);
  for (const auto stage : {DelegationStage::sending, DelegationStage::abandoned}) {
    ledger.decide(mesh::MoveDelegation{
        {.task = abroad.task, .run = abroad.run, .stage = stage, .origin = "http://far"}});
  }
}

}  // namespace meshledger::testing
