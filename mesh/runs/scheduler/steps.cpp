#include "mesh/runs/scheduler/steps.hpp"

#include "mesh/attempts/holds.hpp"
#include "mesh/attempts/rules.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/rules.hpp"
#include "mesh/runs/delegations.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/runs/scheduler/permits.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {
namespace {

using enum TaskPhase;

/// Why a worker's ending does not complete its task. A stop outranks a report that came with it.
std::optional<FailureKind> failure_in(const History& history, const AttemptEnded& ending,
                                      const std::optional<Fact<TaskReported>>& word) {
  const auto stop = ending.stopped_reason;
  if (stop == StoppedReason::budget_exhausted) return FailureKind::budget_exhausted;
  if (stop == StoppedReason::timeout || stop == StoppedReason::silence) return FailureKind::timeout;
  if (history.has(keys::stop_request(ending.attempt))) return FailureKind::cancelled;
  if (word && word->failure) return word->failure;
  if (word && word->report && ending.status == AgentStatus::complete) return std::nullopt;
  return stop ? FailureKind::unknown : FailureKind::launch_failed;
}

/// Whether the worker that asked for the task was cancelled or timed out, which ends all under it.
bool is_orphan(const History& history, const TaskAdded& task) {
  if (!task.worker || !task.worker->parent) return false;
  const auto attempt = history.last(keys::tries(*task.worker->parent));
  if (!attempt) return false;
  const auto ending = history.last(keys::ending(attempt->attempt));
  return history.has(keys::stop_request(attempt->attempt)) || (ending && ends_its_tree(*ending));
}

class Stepper {
 public:
  Stepper(const RuleContext& context, const AdvanceTask& command, Task task)
      : context_{context}, history_{context.history}, command_{command}, task_{std::move(task)} {}

  Decision step() const {
    const auto phase = task_.phase();
    if (has_ended(phase) || stop_due(history_, task_.terms.graph, context_.now)) return nothing();
    const bool is_stopped = stop_of(history_, task_.terms.graph).has_value();
    if (has_worker(phase)) return follow_worker(is_stopped);
    if (is_stopped) return go(cancelled, FailureKind::cancelled);
    if (is_held(phase)) return follow_holder();
    if (phase == waiting) return pass_gate();
    if (phase == approving) return follow_council();
    if (phase == handing_over) return is_remote() ? delegate() : hand_over();
    if (phase == ready && is_orphan(history_, task_.terms)) return fail(FailureKind::cancelled);
    if (phase == ready && first_exhausted(standings_over(history_, task_.terms, context_.now)))
      return fail(FailureKind::budget_exhausted);
    return phase == ready || phase == waiting_provider ? follow_provider() : nothing();
  }

 private:
  TaskMoved move(TaskPhase to, std::optional<FailureKind> failure = std::nullopt) const {
    auto next = task_.move(history_, to);
    next.failure = failure;
    return next;
  }

  Decision go(TaskPhase to, std::optional<FailureKind> failure = std::nullopt) const {
    return emit(move(to, failure));
  }

  bool is_remote() const { return task_.terms.executor == Executor::remote_mesh; }

  /// Where it goes once nothing holds it back.
  TaskPhase free_phase() const { return task_.terms.auto_start ? task_.launch_phase() : offered; }

  Decision complete(const std::optional<Fact<TaskReported>>& word) const {
    const auto reported = word && word->report ? word->report->status : ReportedStatus::achieved;
    return emit(task_.complete(history_, reported));
  }

  Decision fail(FailureKind kind) const {
    if (kind == FailureKind::usage_limit && task_.terms.worker &&
        task_.state.attempts < task_.terms.max_attempts + limits::provider_waits_per_task)
      return go(waiting_provider, kind);
    // In an orchestration a cancelled task frees its dependents, which stopping a worker must not.
    // A remote agent's own word that it is cancelled stands, as it does in Zhin.
    const bool may_be_cancelled = task_.is_of_goal() || is_remote();
    if (kind == FailureKind::cancelled) return go(may_be_cancelled ? cancelled : failed, kind);
    if (task_.state.retries_left == 0 || kind == FailureKind::budget_exhausted)
      return go(kind == FailureKind::timeout ? timed_out : failed, kind);
    auto retry = move(task_.phase() == claimed ? free_phase() : task_.launch_phase(), kind);
    --retry.retries_left;
    return emit(retry);
  }

  Decision pass_gate() const {
    const auto& terms = task_.terms;
    const auto gate = dependency_state_of(history_, terms);
    if (gate == DependencyState::shut) return nothing();
    if (gate == DependencyState::broken) {
      return go(terms.dependency_failure == DependencyFailure::skip ? skipped : failed,
                FailureKind::dependency_failed);
    }
    if (!terms.approval || was_approved_before_budget_stop()) return go(free_phase());
    const auto proposal = command_.compose(approving);
    return with_message(move(approving), proposal.id,
                        decide(context_, council_for(terms, *terms.approval, proposal)));
  }

  bool was_approved_before_budget_stop() const {
    const auto earlier = history_.before(task_.state.position).last(keys::moves(task_.id()));
    return earlier && earlier->failure == FailureKind::budget_exhausted;
  }

  /// While it waits it is out of the run's queue, so tasks on other runtimes get the permits.
  Decision follow_provider() const {
    const auto due = hold_on(history_, task_, context_.now) ? waiting_provider : ready;
    return due == task_.phase() ? nothing() : go(due);
  }

  Decision follow_council() const {
    const auto& council = task_.state.message;
    const auto resolved = council ? history_.last(keys::resolution(*council)) : std::nullopt;
    if (!resolved) return nothing();
    if (resolved->status == CouncilStatus::ratified) return go(free_phase());
    auto rejection = move(failed, FailureKind::approval_rejected);
    rejection.message = council;
    return emit(rejection);
  }

  Decision delegate() const {
    const auto& terms = task_.terms;
    const AgentId holder{fmt::format("{}{}", remote_prefix, terms.assignee.value_or(AgentId{}))};
    const auto start = task_.begin(history_, waiting_result, holder, context_.now);
    return emit(start,
                DelegationMoved{.task = terms.task, .run = terms.run, .attempt = start.attempts});
  }

  /// To an agent of this ledger.
  Decision hand_over() const {
    const auto& terms = task_.terms;
    const auto scene = assignee_fleet_of(history_, history_.known(keys::run(terms.run)), terms);
    if (!scene || !terms.assignee) return go(failed, FailureKind::launch_failed);

    const auto letter = command_.compose(waiting_result);
    const bool is_for_all = terms.executor == Executor::im_projection;
    auto sending = decide(context_, Send{.message = letter.id,
                                         .fleet = *scene,
                                         .sender = terms.author,
                                         .recipient = is_for_all ? everyone() : *terms.assignee,
                                         .type = MessageType::handoff,
                                         .payload = letter.payload,
                                         .correlation = CorrelationId{terms.task.str()}});
    if (!sending) return go(failed, FailureKind::launch_failed);
    return with_message(task_.begin(history_, waiting_result, *terms.assignee, context_.now),
                        letter.id, std::move(sending));
  }

  static Decision with_message(TaskMoved next, const MessageId& message, Decision sending) {
    next.message = message;
    if (sending) sending->emplace(sending->begin(), std::move(next));
    return sending;
  }

  Decision follow_holder() const {
    const auto& state = task_.state;
    if (const auto word = task_.last_report(history_); word && word->ends_attempt())
      return word->failure ? fail(*word->failure) : complete(word);
    if (context_.now >= state.deadline.value_or(Time::max())) return fail(FailureKind::timeout);
    const bool is_abandoned = state.agent && has_left(history_, *state.agent);
    if (!is_abandoned && !task_.is_overdue(history_, context_.now)) return nothing();
    return task_.phase() == claimed ? go(free_phase()) : fail(FailureKind::unknown);
  }

  Decision follow_worker(bool is_stopped) const {
    const auto worker = task_.state.agent.value_or(AgentId{});
    const auto attempt = history_.known(keys::tries(worker)).attempt;
    const bool has_children = open_graph_of(history_, task_.id()).has_value();
    if (const auto ending = history_.last(keys::ending(attempt))) {
      if (has_children) return nothing();
      if (is_stopped) return go(cancelled, FailureKind::cancelled);
      const auto word = task_.last_report(history_);
      const auto failure = failure_in(history_, *ending, word);
      return failure ? fail(*failure) : complete(word);
    }
    if (is_stopped && is_at_work(history_, worker))
      return emit(StopRequested{.attempt = attempt, .agent = worker});
    const auto phase = task_.phase();
    if (const auto start = history_.last(keys::start(attempt)); start && phase == starting) {
      auto next = move(running);
      next.deadline = task_.deadline_from(start->time);
      return emit(next);
    }
    if (phase == running && has_children) return go(waiting_children);
    if (phase == waiting_children && !has_children) return go(ready_to_resume);
    return nothing();
  }

  const RuleContext& context_;
  const History& history_;
  const AdvanceTask& command_;
  Task task_;
};

/// The last attempt of a worker that a budget stopped, if its worktree and its session are at hand.
std::optional<AttemptQueued> attempt_to_go_on_from(const History& history, const Task& task) {
  const auto worker = stopped_worker_of(history, task);
  if (!worker) return std::nullopt;
  AttemptQueued last = history.known(keys::tries(*worker));
  return last.host == task.host() ? std::optional{std::move(last)} : std::nullopt;
}

Decision start_worker(const RuleContext& context, const Task& task, const GrantPermit& command,
                      std::uint32_t permit) {
  const auto& history = context.history;
  const auto& order = task.terms.worker;
  const auto last = attempt_to_go_on_from(history, task);
  if (!order || (!last && is_known(history, command.agent)) ||
      history.has(keys::attempt(command.attempt)))
    return refuse(Refusal::id_taken, "task {} cannot have that worker", task.label());
  const AttemptQueued attempt{.attempt = command.attempt,
                              .agent = last ? last->agent : command.agent,
                              .runtime = last ? last->runtime : order->runtime,
                              .host = task.host(),
                              .directory = order->directory,
                              .allowance = order->allowance,
                              .number = last ? last->number + 1 : 1,
                              .requester = order->parent};
  auto start = task.begin(history, starting, attempt.agent, context.now);
  start.permit = permit;
  return last ? emit(start, attempt)
              : emit(start, worker_for(task.terms, *order, attempt.agent), attempt);
}

}  // namespace

Decision decide(const RuleContext& context, const AdvanceTask& command) {
  auto task = Task::load(context.history, command.task);
  return task ? Stepper{context, command, std::move(*task)}.step() : task.refusal();
}

Decision decide(const RuleContext& context, const GrantPermit& command) {
  const auto& history = context.history;
  const auto next = next_in_line(history, command.run);
  const auto permit = next ? free_permit(history, command.run) : std::nullopt;
  if (!next || !permit) return nothing();

  // With its text, which the worker's prompt repeats.
  const auto task = Task::known(history, *next, Reading::with_text);
  if (task.phase() == ready_to_resume) {
    auto resumption = task.move(history, running);
    resumption.permit = permit;
    return emit(resumption);
  }
  if (is_halted(history, task.terms.graph, context.now)) return nothing();
  return start_worker(context, task, command, *permit);
}

Decision decide(const RuleContext& context, const AdvanceGraph& command) {
  const auto& history = context.history;
  const auto& id = command.graph;
  const auto graph = history.last(keys::graph(id));
  if (!graph || end_of(history, id)) return nothing();
  if (const auto reason = stop_due(history, id, context.now))
    return emit(GraphStopped{.graph = id, .reason = *reason});
  if (headcount_of(history, id).ended < size_of(history, id)) return nothing();
  if (const auto stop = stop_of(history, id))
    return emit(GraphEnded{.graph = id, .reason = stop->reason});
  if (!history.known(keys::run(graph->run)).goal) return nothing();
  return emit(GraphEnded{.graph = id,
                         .reason = has_budget_stop(history, id) ? GraphEnding::budget_exhausted
                                                                : GraphEnding::all_tasks_settled});
}

Decision decide(const RuleContext& context, const AdvanceRun& command) {
  const auto run = Run::load(context.history, command.run);
  if (!run) return run.refusal();
  return run->move(run->implied_status(context.history));
}

OpenCouncil council_for(const TaskAdded& task, const ApprovalTerms& terms,
                        const StepMessage& proposal) {
  return {.council = proposal.id,
          .fleet = task.run,
          .proposer = task.author,
          .subject = proposal.subject,
          .payload = proposal.payload,
          .quorum = terms.quorum,
          .voters = terms.voters,
          .require_authenticated = terms.require_authenticated};
}

AgentSpawned worker_for(const TaskAdded& task, const WorkerOrder& order, const AgentId& id) {
  return {.agent = id,
          .fleet = task.run,
          .role = task.assignee ? task.assignee->str() : task.key.value_or(task.role.value_or("")),
          .prompt = task.brief.objective,
          .agent_file = order.agent_file,
          .model = order.model,
          .access = order.access,
          .isolation = order.isolation,
          .parent = order.parent,
          .depth_limit = order.depth_limit,
          .base = order.base,
          .review = order.review};
}

}  // namespace meshledger::mesh
