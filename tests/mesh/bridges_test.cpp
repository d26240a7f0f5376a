// The rules behind A2A and file mailboxes, and what the verifier makes of events that break them.

#include "mesh/a2a/rules.hpp"
#include "mesh/letters/rules.hpp"
#include "mesh/runs/creation.hpp"
#include "mesh/runs/delegations.hpp"
#include "mesh/runs/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// A run whose one task is queued for a remote agent, with no delegate behind it.
struct DelegationLedger : Ledger {
  DelegationLedger() {
    const TaskAdded task{.task = TaskId{"task"},
                         .run = run,
                         .graph = graph,
                         .role = "subtask",
                         .brief = {.objective = Text::salted("Count.")},
                         .dependency_failure = DependencyFailure::hold,
                         .executor = Executor::remote_mesh,
                         .assignee = AgentId{"far"},
                         .author = Actor::the_operator().id};
    decide_as_operator(
        mesh::OpenRun{.run = {.run = run, .session = "s", .title = Text::salted("Run")},
                      .graph = {.graph = graph, .run = run},
                      .tasks = {task}});
  }

  DelegationMoved at(DelegationStage stage) const {
    DelegationMoved move{
        .task = TaskId{"task"}, .run = run, .stage = stage, .origin = "http://far"};
    if (stage >= DelegationStage::accepted) move.remote_task = "theirs";
    return move;
  }

  std::string move_to(DelegationStage stage) { return decide(mesh::MoveDelegation{at(stage)}); }

  RunId run{"run"};
  GraphId graph{"graph"};
};

}  // namespace

TEST_CASE_METHOD(DelegationLedger, "a delegation only goes forward, so it is sent once") {
  using enum DelegationStage;
  CHECK(move_to(accepted) == "wrong_status");
  CHECK(decide_as_operator(mesh::MoveDelegation{at(sending)}) == "not_allowed");
  CHECK(move_to(sending) == "DelegationMoved");
  CHECK(move_to(sending) == "wrong_status");
  CHECK(move_to(accepted) == "DelegationMoved");
  CHECK(move_to(ended) == "DelegationMoved");
  CHECK(move_to(cancelled) == "wrong_status");
  CHECK(caught().empty());

  forge(Actor::system(), {at(sending)});
  CHECK(caught().size() == 1);
}

TEST_CASE_METHOD(DelegationLedger, "a task that was cancelled is not sent") {
  using enum DelegationStage;
  decide_as_operator(mesh::CancelGraph{graph});
  CHECK(move_to(sending) == "task_ended");
}

TEST_CASE_METHOD(Ledger, "an A2A message stands only before the work that it asks for") {
  const A2aMessageReceived message{.task = FleetId{"f"},
                                   .context = "c",
                                   .message = "m",
                                   .parts = {{.content = Text::salted("Do.")}}};
  const auto worker = new_agent("f", "a");
  const auto fleet = emit(FleetCreated{.fleet = FleetId{"f"}}, worker.agent, worker.attempt);
  const mesh::ReceiveA2aMessage opening{.message = message, .delivery = fleet};
  CHECK(decide(opening) == "not_allowed");
  CHECK(decide_as_operator(mesh::ReceiveA2aMessage{.message = message, .delivery = nothing()}) ==
        "invalid_argument");
  CHECK(decide_as_operator(opening).starts_with("A2aMessageReceived"));
  CHECK(decide_as_operator(opening) == "invalid_argument");
  CHECK(caught().empty());

  forge(Actor::the_operator(), {message});
  CHECK(caught().size() == 1);
}

TEST_CASE_METHOD(Ledger, "a letter is sent once, and read once") {
  const LetterFiled letter{
      .letter = "1", .sender = "a", .recipient = "b", .body = Text::salted("Hello.")};
  const Position filing{size()};
  CHECK(decide_as_operator(mesh::ReadLetter{filing}) == "unknown_message");
  CHECK(decide_as_operator(mesh::FileLetter{letter}) == "LetterFiled");
  CHECK(decide_as_operator(mesh::FileLetter{letter}) == "id_taken");
  CHECK(decide_as_operator(mesh::ReadLetter{filing}) == "LetterRead");
  CHECK(decide_as_operator(mesh::ReadLetter{filing}).empty());
  CHECK(caught().empty());

  forge(Actor::the_operator(), {LetterRead{filing}});
  forge(Actor::the_operator(), {letter});
  CHECK(caught().size() == 2);
}

}  // namespace meshledger::testing
