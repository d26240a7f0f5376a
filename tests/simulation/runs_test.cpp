// The scheduler on a real log, with workers, voters, claimants, budgets, the clock and crashes
// played by a seeded generator. Every choice is made from the log alone, as a process after a crash
// must.

#include "tests/support/runs.hpp"

#include <random>

#include "mesh/attempts/rules.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/budgets/rules.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/councils/rules.hpp"
#include "mesh/runs/retries.hpp"
#include "mesh/runs/rules.hpp"
#include "mesh/runs/scheduler/scheduler.hpp"
#include "tests/simulation/invariant_checker.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

namespace keys = mesh::keys;
using enum TaskPhase;

class Simulation {
 public:
  Simulation(Ledger& ledger, AgentId claimant, unsigned seed)
      : ledger_{ledger},
        claimant_{std::move(claimant)},
        random_{seed},
        run_{fmt::format("run{}", seed)},
        has_goal_{!one_in(5)},
        places_{1 + below(4)} {}

  /// False if the run came to a state in which only a fault could move it.
  bool play() {
    constexpr int most_steps = 2000;
    open();
    for (int step = 0; step < most_steps; ++step) {
      if (one_in(40)) batch_.reset();  // A crash loses all that was not committed.

      mesh::catch_up_with_clock(batch());
      const auto tasks = unfinished_tasks();
      if (tasks.empty() && has_goal_ && one_in(3) && retry()) continue;
      if (tasks.empty()) {
        while (dispatch()) {
        }
        commit();
        return true;
      }
      if (one_in(25)) {
        make_trouble(tasks[below(tasks.size())]);
      } else if (!dispatch() && !make_progress(tasks)) {
        return false;
      }
      if (one_in(12)) commit();
    }
    return false;
  }

 private:
  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(random_() % bound); }
  bool one_in(std::size_t bound) { return below(bound) == 0; }
  eventlog::Batch& batch() { return batch_ ? *batch_ : batch_.emplace(ledger_.log().write()); }
  mesh::History history() { return mesh::History{batch()}; }

  void commit() {
    std::move(batch()).commit();
    batch_.reset();
  }

  bool ask(const auto& command, const Actor& actor = Actor::the_operator()) {
    const auto caller = mesh::identify(history(), actor);
    return static_cast<bool>(mesh::execute(batch(), *caller, mesh::rule_for(command)));
  }

  std::vector<TaskAdded> invent(GraphOpened& graph, const std::optional<AgentId>& parent) {
    std::vector<TaskAdded> tasks;
    const auto size = 1 + below(parent ? 3 : 7);
    for (std::uint32_t ordinal = 0; ordinal < size; ++ordinal) {
      auto task = task_named(fmt::format("{}.{}", graph.graph, ordinal), graph, ordinal, has_goal_);
      for (const auto& earlier : tasks) {
        if (one_in(3)) task.dependencies.push_back(earlier.task);
      }
      if (has_goal_) task.dependency_failure = static_cast<DependencyFailure>(below(3));
      if (task.worker) task.worker->allowance.overall = places_;
      if (task.worker) task.worker->parent = parent;
      if (task.worker) task.worker->runtime = fmt::format("{}-{}", run_, below(2));
      task.author = parent.value_or(task.author);
      task.auto_start = !one_in(10);
      task.max_attempts = one_in(4) ? 1 + below(3) : 1;
      if (one_in(4)) task.timeout = Duration{1000};
      if (one_in(15)) task.budget = Budget{.cost = 1};
      if (one_in(10)) task.approval = ApprovalTerms{.voters = {claimant_}};
      tasks.push_back(std::move(task));
    }
    if (has_goal_) graph.size = size;
    if (has_goal_) graph.mode = static_cast<FailureMode>(below(3));
    if (graph.mode == FailureMode::quorum) graph.quorum = 1 + below(size);
    return tasks;
  }

  void open() {
    auto command = run_named(run_.str(), has_goal_);
    command.run.permits = 1 + below(3);
    command.run.task_limit = 14;
    command.run.needs_achievement = !one_in(4);  // The others are as format 1 stored them.
    if (has_goal_ && one_in(5)) command.run.deadline = ledger_.now + Duration{1500};
    if (one_in(4)) command.budget = Budget{.cost = 1 + below(4)};
    command.tasks = invent(command.graph, std::nullopt);
    REQUIRE(ask(command));
    commit();
  }

  /// A failed task of an orchestration is unfinished until it is skipped, or the run is cancelled.
  std::vector<mesh::Task> unfinished_tasks() {
    std::vector<mesh::Task> tasks;
    for (const auto& graph : history().all(keys::graphs(run_))) {
      if (mesh::end_of(history(), graph.graph)) continue;
      for (auto& task : mesh::tasks_of(history(), graph.graph, Reading::typed_fields)) {
        if (!mesh::has_ended(task.phase()) || (!has_goal_ && task.has_failed()))
          tasks.push_back(std::move(task));
      }
    }
    return tasks;
  }

  bool dispatch() {
    const auto queue_plan = mesh::plan_queue(mesh::Present{batch()}, batch().now());
    const auto& [to_start, to_drop, to_defer, has_held] = queue_plan;
    if (!to_drop.empty()) {
      end(to_drop.front(), AgentStatus::failed, StoppedReason::cancelled);
    } else if (!to_defer.empty()) {
      turn_away(to_defer.front(), std::nullopt);
    } else if (!to_start.empty()) {
      const auto& queued = to_start.front();
      mesh::record(batch(), mesh::StartAttempt{{.attempt = queued.attempt,
                                                .agent = queued.agent,
                                                .key = PublicKey::random()}});
    }
    return !queue_plan.is_empty();
  }

  void end(const AttemptQueued& attempt, AgentStatus status,
           std::optional<StoppedReason> stop = std::nullopt) {
    mesh::record(batch(), mesh::EndAttempt{.ending = {.attempt = attempt.attempt,
                                                      .agent = attempt.agent,
                                                      .status = status,
                                                      .result_contract = ResultContract::ok,
                                                      .stopped_reason = stop}});
  }

  void turn_away(const AttemptQueued& attempt, const std::optional<UsageLimit>& limit) {
    mesh::record(batch(),
                 mesh::ReportTask{{.task = history().known(keys::task_move(attempt.agent)).task,
                                   .agent = attempt.agent,
                                   .failure = FailureKind::usage_limit}});
    mesh::record(batch(), mesh::EndAttempt{.ending = {.attempt = attempt.attempt,
                                                      .agent = attempt.agent,
                                                      .status = AgentStatus::failed,
                                                      .usage_limit = limit}});
  }

  AttemptQueued attempt_of(const mesh::Task& task) {
    return history().known(keys::tries(task.state.agent.value_or(AgentId{})));
  }

  bool has_live_process(const mesh::Task& task) {
    if (!mesh::has_worker(task.phase())) return false;
    const auto attempt = attempt_of(task).attempt;
    return history().has(keys::start(attempt)) && !history().has(keys::ending(attempt));
  }

  mesh::ReportTask word_on(const mesh::Task& task, bool is_good) {
    const TaskReport report{.status = static_cast<ReportedStatus>(one_in(4) ? 1 + below(2) : 0),
                            .summary = Text::salted("s")};
    return {{.task = task.id(),
             .agent = task.state.agent.value_or(claimant_),
             .report = is_good ? std::optional{report} : std::nullopt,
             .failure = is_good ? std::nullopt : std::optional{FailureKind::child_error}}};
  }

  void finish(const mesh::Task& task) {
    if (const auto attempt = attempt_of(task); one_in(12)) {
      turn_away(attempt, UsageLimit{.host = attempt.host,
                                    .runtime = attempt.runtime,
                                    .until = batch().now() + Duration{400}});
      return;
    }
    const bool is_good = !one_in(4);
    mesh::record(batch(), word_on(task, is_good));
    end(attempt_of(task), is_good ? AgentStatus::complete : AgentStatus::failed);
  }

  bool is_out_of_budget(const mesh::Task& task) {
    return mesh::first_exhausted(mesh::standings_over(history(), attempt_of(task), batch().now()))
        .has_value();
  }

  void spend(const AttemptQueued& attempt) {
    mesh::record(batch(), mesh::Charge{.attempt = attempt.attempt,
                                       .agent = attempt.agent,
                                       .models = {{.model = "m", .usage = {.cost = 1}}}});
  }

  void raise_budgets() {
    std::vector accounts{Account::of(run_)};
    for (const auto& task : mesh::tasks_of(history(), keys::graphs(run_), Reading::typed_fields))
      accounts.push_back(Account::of(task.id()));
    for (const auto& standing :
         mesh::standings_of(history(), {accounts.begin(), accounts.end()}, batch().now())) {
      const Budget more{.cost = standing.spent.cost + 1 + below(4)};
      REQUIRE(ask(mesh::SetBudget{{.account = standing.account(), .budget = more}}));
    }
  }

  /// The depth or the number of tasks may refuse it.
  bool nest(const mesh::Task& task) {
    const Worker worker{
        .id = attempt_of(task).agent.str(), .attempt = {}, .secret = SecretKey{SecretKey::Seed{}}};
    if (const auto earlier = mesh::interrupted_graph_of(history(), task)) {
      mesh::RetryTasks retry{.tasks = {}};
      for (const auto& nested : mesh::tasks_of(history(), *earlier, Reading::typed_fields)) {
        if (nested.may_be_retried()) retry.tasks.push_back(nested.id());
      }
      if (ask(retry, worker.actor())) return true;
    }
    GraphOpened graph{.graph = GraphId{fmt::format("{}/{}", run_, batch().end().index)},
                      .run = run_,
                      .parent = task.id()};
    auto tasks = invent(graph, worker.actor().id);
    return ask(mesh::NestGraph{.graph = graph, .tasks = std::move(tasks)}, worker.actor());
  }

  /// What the world does for a task in due course. A parked worker only waits.
  bool help(const mesh::Task& task) {
    const auto phase = task.phase();
    if (has_live_process(task) && !mesh::is_at_work(history(), attempt_of(task).agent)) {
      one_in(3) ? finish(task)
                : end(attempt_of(task), AgentStatus::failed, StoppedReason::cancelled);
    } else if (has_live_process(task) && is_out_of_budget(task)) {
      end(attempt_of(task), AgentStatus::failed, StoppedReason::budget_exhausted);
    } else if (phase == running && has_live_process(task) && one_in(3)) {
      spend(attempt_of(task));
    } else if (phase == running && has_live_process(task)) {
      if (!has_goal_ || !one_in(3) || !nest(task)) finish(task);
    } else if (phase == approving) {
      REQUIRE(ask(mesh::CastVote{.council = task.state.message.value_or(MessageId{}),
                                 .voter = claimant_,
                                 .approve = !one_in(3)}));
    } else if (phase == offered) {
      REQUIRE((has_goal_ || one_in(2) ? claim(task) : ask(mesh::StartTask{.task = task.id()})));
    } else if (phase == claimed) {
      REQUIRE(ask(word_on(task, !one_in(4))));
    } else if (phase == waiting_provider) {
      commit();
      ledger_.now += Duration{150};
    } else if (task.has_failed() && !has_goal_ &&
               !history().has(keys::graph_stop(task.terms.graph))) {
      REQUIRE((one_in(2) ? ask(mesh::RetryTasks{.tasks = {task.id()}})
                         : ask(mesh::SkipTask{.task = task.id()})));
    } else {
      return false;
    }
    return true;
  }

  bool make_progress(std::vector<mesh::Task> tasks) {
    std::ranges::rotate(tasks, tasks.begin() + below(tasks.size()));
    return std::ranges::any_of(tasks, [this](const mesh::Task& task) { return help(task); });
  }

  bool claim(const mesh::Task& task) {
    return ask(mesh::ClaimTask{.task = task.id(), .agent = claimant_, .lease = Duration{700}});
  }

  /// The whole run, or any one of its tasks. Returns whether the rules allowed it.
  bool retry() {
    if (!one_in(4)) raise_budgets();
    if (one_in(2)) return ask(mesh::RetryRun{.run = run_});
    const auto tasks = mesh::tasks_of(history(), keys::graphs(run_), Reading::typed_fields);
    return ask(mesh::RetryTasks{.tasks = {tasks[below(tasks.size())].id()}});
  }

  /// Much of this is refused, as it should be.
  void make_trouble(const mesh::Task& task) {
    const auto roll = below(12);
    if (roll < 4) {
      commit();
      ledger_.now += Duration{below(1200)};
    } else if (roll < 5) {
      one_in(2) ? retry() : ask(mesh::CancelGraph{task.terms.graph});
    } else if (roll < 7 || !has_live_process(task)) {
      if (!claim(task)) ask(mesh::SkipTask{.task = task.id()});
    } else if (roll < 9) {
      end(attempt_of(task), AgentStatus::interrupted, StoppedReason::process_lost);
    } else if (roll < 11) {
      end(attempt_of(task), AgentStatus::failed, StoppedReason::timeout);
    } else {
      ask(mesh::StopAgents{{attempt_of(task).agent}});
    }
  }

  Ledger& ledger_;
  AgentId claimant_;
  std::mt19937 random_;
  RunId run_;
  bool has_goal_;
  /// How many workers the machine runs at once, whatever the run's permits.
  std::uint32_t places_;
  std::optional<eventlog::Batch> batch_;
};

/// Returns every phase, failure and ending that the runs came to.
std::set<std::string> simulate(unsigned count) {
  Ledger ledger;
  const AgentId claimant{ledger.join("claimant").id};
  std::set<std::string> met;
  for (unsigned seed = 1; seed <= count; ++seed) {
    CAPTURE(seed);
    Position position{ledger.size()};
    REQUIRE(Simulation{ledger, claimant, seed}.play());

    InvariantChecker checker;
    for (const auto log = ledger.log().read(); position < log.end(); position = position.next()) {
      const auto event = log.event(position, Reading::typed_fields);
      checker.take(event);
      if (const auto* move = std::get_if<TaskMoved>(&event.body)) met.emplace(name_of(move->to));
      if (const auto* end = std::get_if<GraphEnded>(&event.body)) met.emplace(name_of(end->reason));
    }
    REQUIRE(checker.verdict() == Names{});
  }
  CHECK(ledger.caught() == Checks{});
  return met;
}

TEST_CASE("two thousand random runs all end, and keep the invariants through faults and crashes") {
  const auto met = simulate(2000);
  // Tasks are handed to peers only by the tests of orchestration.
  std::set<std::string> expected{names_of<GraphEnding>().begin(), names_of<GraphEnding>().end()};
  expected.insert(names_of<TaskPhase>().begin(), names_of<TaskPhase>().end());
  expected.erase("handing_over");
  expected.erase("waiting_result");
  CHECK(met == expected);
}

}  // namespace
}  // namespace meshledger::testing
