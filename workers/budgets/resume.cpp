#include "workers/budgets/resume.hpp"

#include "mesh/budgets/rules.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/landing/rules.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/runs/retries.hpp"
#include "workers/budgets/admission.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/landers.hpp"
#include "workers/dispatch/process_tree.hpp"
#include "workers/dispatch/run_folder.hpp"
#include "workers/supervision/revision.hpp"

namespace meshledger::workers {
namespace {

/// Abandons the batch.
struct ResumeRefused : std::exception {
  explicit ResumeRefused(Refusal its_refusal) : refusal{std::move(its_refusal)} {}
  Refusal refusal;
};

void require(const std::optional<Refusal>& refusal) {
  if (refusal) throw ResumeRefused{*refusal};
}

class Resumer {
 public:
  Resumer(const eventlog::Log& log, eventlog::Batch& batch, const mesh::Caller& caller,
          const WorkerSettings& worker_settings)
      : log_{log}, batch_{batch}, caller_{caller}, worker_settings_{worker_settings} {}

  Resumed run(const ResumeOrder& order) && {
    require(check_not_evading(context(), log_.folder()));
    std::visit([&](const auto& work) { this->resume_all(as_task_if_any(work), order.limits); },
               order.work);
    for (const auto& attempt : attempts_)
      AttemptFolder{log_.folder(), attempt}.provide(worker_settings_.environment);
    if (batch_.end() != batch_.start() || order.limits.has_limit()) return std::move(resumed_);
    if (!resumed_.still_spent.empty()) refuse_as_spent(resumed_.still_spent.front());
    throw ResumeRefused{
        refuse(Refusal::wrong_status,
               "no budget has stopped that work; for work that failed, use `meshledger retry`")};
  }

 private:
  using Work = decltype(ResumeOrder::work);

  mesh::History history() const { return mesh::History{batch_}; }
  mesh::RuleContext context() const {
    return {.history = history(), .caller = caller_, .now = batch_.now()};
  }

  [[noreturn]] static void refuse_as_spent(const mesh::Standing& standing) {
    throw ResumeRefused{
        refuse(Refusal::budget_exhausted, "{}", mesh::describe_exhaustion(standing))};
  }

  static Work as_task_if_any(const auto& work) { return work; }
  Work as_task_if_any(const AgentId& agent) const {
    if (!history().has(mesh::keys::tries(agent)))
      throw ResumeRefused{refuse(Refusal::unknown_agent, "{} is no worker", agent)};
    const auto start = history().last(mesh::keys::task_move(agent));
    return start ? Work{start->task} : Work{agent};
  }

  mesh::Standings standings_of(const FleetId& fleet) const {
    auto accounts = mesh::accounts_of(history(), fleet);
    if (const auto created = history().last(mesh::keys::fleet(fleet))) {
      const auto founder = history().event_at(created->position).value_or(Event{}).actor.id;
      accounts.merge(mesh::accounts_of(history(), founder));
    }
    return mesh::standings_of(history(), accounts, batch_.now());
  }
  mesh::Standings standings_of(const TaskId& task) const {
    return mesh::standings_over(history(), TaskAdded{history().known(mesh::keys::task(task))},
                                batch_.now());
  }
  mesh::Standings standings_of(const AgentId& agent) const {
    return mesh::standings_over(history(), AttemptQueued{history().known(mesh::keys::tries(agent))},
                                batch_.now());
  }

  static Account account_of(const auto& work) { return Account::of(work); }
  Account account_of(const AgentId& agent) const {
    return Account::of(history().known(mesh::keys::agent(agent)).fleet);
  }

  void resume_all(const Work& work, const Budget& limits) {
    std::visit(
        [&](const auto& id) {
          if (limits.has_limit())
            set_limits(account_to_raise(account_of(id), this->standings_of(id)), limits);
          resumed_.standings = this->standings_of(id);
          if (const auto spent = mesh::first_exhausted(resumed_.standings)) refuse_as_spent(*spent);
          this->resume(id);
        },
        work);
  }

  /// The work's own budget. If it has none, the one above it that has stopped it.
  Account account_to_raise(const Account& own, mesh::Standings above) const {
    std::erase_if(above, [](const auto& each) { return each.account().kind == AccountKind::day; });
    const auto spent = mesh::first_exhausted(above);
    return spent && !mesh::budget_of(history(), own).has_limit() ? spent->account() : own;
  }

  void set_limits(const Account& account, const Budget& limits) {
    if (enclosing_attempt(log_.folder()))
      throw ResumeRefused{
          refuse(Refusal::not_allowed, "no agent may change a budget; ask a person to")};
    auto standing = mesh::standing_of(history(), account, batch_.now());
    auto& budget = standing.budget;
    if (limits.cost) budget.cost = limits.cost;
    if (limits.tokens) budget.tokens = limits.tokens;
    take(mesh::SetBudget{{.account = account, .budget = budget}});
    if (!standing.is_exhausted()) return;
    throw ResumeRefused{refuse(Refusal::budget_exhausted,
                               "{} would be spent already ({}). A budget is the whole, with what "
                               "was spent before, so give more",
                               standing.name(), standing.figures())};
  }

  bool has_funds(const auto& work) {
    const auto spent = mesh::first_exhausted(standings_of(work));
    if (spent &&
        std::ranges::count(resumed_.still_spent, spent->account(), &mesh::Standing::account) == 0)
      resumed_.still_spent.push_back(*spent);
    return !spent;
  }

  void resume(const FleetId& fleet) {
    if (!history().has(mesh::keys::run(fleet))) {
      for (const auto& member : history().all(mesh::keys::members(fleet))) resume(member.agent);
      return;
    }
    const auto graph = mesh::Run::known(history(), fleet).graph;
    resume(mesh::tasks_of(history(), graph, Reading::typed_fields));
    requeue_landing_of(
        fleet.str(), mesh::headcount_of(history(), graph).ended < mesh::size_of(history(), graph));
  }

  /// A nested task goes on when its parent asks for it again.
  void resume(const TaskId& id) {
    auto task = mesh::Task::known(history(), id);
    while (const auto parent = history().known(mesh::keys::graph(task.terms.graph)).parent)
      task = mesh::Task::known(history(), *parent);
    const auto before = resumed_.tasks.size();
    resume(std::vector{task});
    requeue_landing_of(task.terms.run.str(), resumed_.tasks.size() > before);
  }

  void resume(const std::vector<mesh::Task>& tasks) {
    mesh::RetryTasks retry{.tasks = {}, .host = host_of(log_)};
    std::vector<AgentId> workers;
    for (const auto& task : tasks) {
      const auto worker = mesh::stopped_worker_of(history(), task);
      const bool is_stopped = worker || task.state.failure == FailureKind::budget_exhausted;
      if (task.state.agent) workers.push_back(*task.state.agent);
      if (!is_stopped || !mesh::has_ended(task.phase()) || !has_funds(task.id())) continue;
      if (task.may_be_retried()) {
        retry.tasks.push_back(task.id());
      } else if (worker) {
        revise_again(*worker);
      }
    }
    if (!retry.tasks.empty()) retry_tasks(retry);
    for (const auto& worker : workers) resume_work_under(worker);
  }

  void retry_tasks(const mesh::RetryTasks& retry) {
    const auto moves = take(retry);
    for (const auto& move : moves) resumed_.tasks.push_back(std::get<TaskMoved>(move).task);
    renew_environments(log_.folder(), history(), moves, worker_settings_.environment);
  }

  /// A worker that was sent back after its task had ended.
  void revise_again(const AgentId& worker) {
    const auto revision = history().last(mesh::keys::revisions(worker), Reading::with_text);
    if (!revision) return;
    const auto attempt = next_attempt(worker);
    take(mesh::Revise{.revision = {.agent = worker,
                                   .cause = RevisionCause::requested,
                                   .note = Text::salted(std::string{revision->note.content()})},
                      .attempt = attempt});
    provide_for(attempt);
  }

  void resume(const AgentId& agent) {
    if (history().known(mesh::keys::agent(agent)).review_council) return;
    const bool goes_on = mesh::is_stopped_by_budget(history(), agent) && has_funds(agent);
    if (goes_on) {
      const auto attempt = next_attempt(agent);
      take(mesh::RetryWorker{attempt});
      provide_for(attempt);
    }
    requeue_landing_of(agent.str(), goes_on);
    resume_work_under(agent);
  }

  void resume_work_under(const AgentId& agent) {
    for (const auto& child : history().all(mesh::keys::children(agent))) {
      if (!history().has(mesh::keys::run(child.fleet))) resume(child.agent);
    }
    for (const auto& fleet : history().all(mesh::keys::fleets_started_by(agent))) {
      if (history().has(mesh::keys::run(fleet.fleet))) resume(fleet.fleet);
    }
  }

  AttemptQueued next_attempt(const AgentId& agent) const {
    auto attempt = next_attempt_of(history(), agent, worker_settings_);
    if (is_here(log_, attempt.host)) return attempt;
    throw ResumeRefused{
        refuse(Refusal::not_allowed, "it ran on the machine {}; resume it there", attempt.host)};
  }

  void provide_for(const AttemptQueued& attempt) {
    resumed_.workers.push_back(attempt.agent);
    attempts_.push_back(attempt.attempt);
  }

  /// A landing is refused when its work stops, or its reviewers do.
  void requeue_landing_of(const std::string& source, bool work_goes_on) {
    const auto last = history().last(mesh::keys::landings_of(source), Reading::with_text);
    if (!last || caller_.actor != Actor::the_operator()) return;
    const auto state = mesh::Landing::of(history(), *last).state;
    const auto is_stopped = [this](const AgentSpawned& reviewer) {
      return mesh::is_stopped_by_budget(history(), reviewer.agent);
    };
    const bool lacked_work = work_goes_on && !state.result;
    const bool lacked_review =
        state.review && history().last_that(mesh::keys::members(*state.review), is_stopped);
    if (state.stage != LandingStage::refused || (!lacked_work && !lacked_review)) return;
    LandingQueued terms = *last;
    terms.landing = LandingId::fresh();
    if (terms.message) terms.message = Text::salted(std::string{terms.message->content()});
    take(mesh::QueueLanding{terms});
    keep_environment(environment_file_of(log_.folder(), terms.landing),
                     worker_settings_.environment);
    ++resumed_.landings;
  }

  std::vector<Body> take(const auto& command) {
    std::vector<Body> decided;
    const auto admitted = [&](const mesh::CommandContext& context) {
      auto decision = decide(context, command);
      if (decision) decided = *decision;
      require(check_admissible(context, decided, log_.folder(), worker_settings_));
      return decision;
    };
    const auto accepted = mesh::execute(batch_, caller_, admitted);
    if (!accepted) throw ResumeRefused{accepted.refusal()};
    return decided;
  }

  const eventlog::Log& log_;
  eventlog::Batch& batch_;
  const mesh::Caller& caller_;
  const WorkerSettings& worker_settings_;
  Resumed resumed_;
  /// Their folders are made last, so that a refusal leaves no environment behind.
  std::vector<AttemptId> attempts_;
};

}  // namespace

Outcome<Resumed> resume(eventlog::Log& log, const mesh::Caller& caller, const ResumeOrder& order,
                        const WorkerSettings& worker_settings) {
  Resumed resumed;
  try {
    log.transact([&](eventlog::Batch& batch) {
      resumed = Resumer{log, batch, caller, worker_settings}.run(order);
    });
  } catch (const ResumeRefused& refused) {
    return refused.refusal;
  }
  return resumed;
}

}  // namespace meshledger::workers
