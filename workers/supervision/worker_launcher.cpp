#include "workers/supervision/worker_launcher.hpp"

#include "mesh/attempts/rules.hpp"
#include "mesh/core/requests.hpp"
#include "schema/errors.hpp"
#include "workers/budgets/admission.hpp"
#include "workers/budgets/daily.hpp"
#include "workers/permissions/permission_broker.hpp"
#include "workers/supervision/launch.hpp"
#include "workers/supervision/prompt.hpp"
#include "workers/supervision/revision.hpp"
#include "workers/supervision/work_recorder.hpp"

namespace meshledger::workers {

void WorkerLauncher::check_budgets(const Runtime& runtime) {
  const auto& environment = worker_settings_.environment;
  if (runtime.reports_tokens || runtime.reports_cost)
    copy_daily_budget(log_, assignment_.attempt.directory, environment);
  if (auto stop = guard_.exhaustion()) {
    watch_.stop_for(*std::move(stop));
  } else if (const auto refusal =
                 check_enforceable(guard_.left(), runtime, assignment_.agent.model, environment)) {
    throw std::runtime_error{"the worker was not started: " + refusal->message};
  }
}

Verdict WorkerLauncher::work(const Runtime& runtime, Path directory) {
  auto launch = launch_context_for(assignment_, worker_settings_, std::move(directory));
  if (const auto words = precheck(runtime, launch, assignment_, watch_)) {
    auto verdict = Verdict::failure(assignment_, *words);
    // A host can also just crash, as OpenCode does when two create its database at once.
    verdict.may_repeat = !mentions(*words, {"not found"});
    return verdict;
  }
  launch.budget_left = guard_.left();
  guard_.require_price(runtime, launch, query_for(runtime, launch, assignment_, watch_));
  if (auto stop = guard_.exhaustion()) watch_.stop_for(*std::move(stop));
  if (const auto& stop = watch_.stop()) return Verdict::stopped_before_launch(assignment_, *stop);

  auto run = run_in_session(runtime, launch);
  session_ = run.worker_output.session;
  const bool has_outdated_limit = attribute_stop(run);
  auto verdict = judge(assignment_, runtime, launch.directory, std::move(run));
  verdict.has_outdated_limit = has_outdated_limit && !assignment_.attempt.turn;
  verdict.ending.usage = guard_.total();

  const auto& agent = assignment_.agent;
  if (agent.access == FileAccess::read && !runtime.enforces_access) {
    verdict.warn("ACCESS_NOT_ENFORCED",
                 fmt::format("access is read, but the runtime {} cannot enforce that", runtime.id));
  }
  if (agent.workspace_binding && !worker_settings_.workspaces.contains(*agent.workspace_binding)) {
    verdict.warn("UNKNOWN_WORKSPACE",
                 "its workspace_binding is not in MESHLEDGER_WORKSPACES, and was ignored");
  }
  return verdict;
}

/// A budget also stops a worker through its host's own limit, and through a graph that stops
/// because another of its workers ran out first.
bool WorkerLauncher::attribute_stop(Run& run) {
  const auto exhaustion = guard_.exhaustion();
  if (run.stop) {
    if (exhaustion && run.stop->reason == StoppedReason::cancelled && was_stopped_by_scheduler())
      run.stop = exhaustion;
    return false;
  }
  if (!run.worker_output.has_hit_budget) return false;
  run.stop = exhaustion.value_or(
      Stop{.reason = StoppedReason::budget_exhausted,
           .message = "budget_exhausted: its host reached the limit that it was started with. "
                      "That has risen since, so `meshledger resume` goes on"});
  return !exhaustion;
}

bool WorkerLauncher::was_stopped_by_scheduler() const try {
  const auto snapshot = log_.read();
  const auto request =
      mesh::History{snapshot}.first_event(mesh::keys::stop_request(assignment_.attempt.attempt));
  return request && request->actor == Actor::system();
} catch (const NewerLedger&) {
  return false;
}

/// Work goes on in its host's session, unless the host has lost that.
Run WorkerLauncher::run_in_session(const Runtime& runtime, const LaunchContext& launch) {
  const auto session =
      assignment_.goes_on() && runtime.resumes
          ? session_of(mesh::History{log_.read()}, assignment_.agent.agent, runtime.id)
          : std::nullopt;
  if (!session) return run_once(runtime, launch);
  auto resumed = launch;
  resumed.session = session->id;
  resumed.earlier_usage = session->usage;
  if (auto run = run_once(runtime, resumed); !run.worker_output.has_lost_session) return run;
  // The digest that is recorded is of one run's output.
  write_file(assignment_.folder.output(), "");
  std::filesystem::remove(assignment_.folder.stream_marks());
  auto run = run_once(runtime, launch);
  run.worker_output.warn("SESSION_LOST", "the host no longer had the session, so a new one began");
  return run;
}

Run WorkerLauncher::run_once(const Runtime& runtime, const LaunchContext& launch) {
  PermissionBroker broker{
      log_, assignment_, launch.directory, worker_settings_.permission_timeout, watch_, warn_};
  RunOrder order{.runtime = runtime,
                 .launch = launch,
                 .worker = invocation_of(runtime, launch, assignment_),
                 .prompt = prompt_for(assignment_, runtime, launch, mesh::History{log_.read()}),
                 .ask = std::bind_front(&PermissionBroker::decide, &broker),
                 .on_news = std::bind_front(&WorkerLauncher::report_news, this),
                 .on_tool = {}};
  std::optional<WorkRecorder> recorder;
  if (runtime.kind == Runtime::Kind::agent) {
    recorder.emplace(
        log_, assignment_, launch.directory, launch.environment,
        [this](const Invocation& step) { return run_step(step, assignment_, watch_); });
    order.on_tool = std::bind_front(&WorkRecorder::note_tool, &*recorder);
  }
  auto run = run_worker(std::move(order), assignment_, watch_, guard_);
  broker.withdraw();
  if (runtime.conclude != nullptr) runtime.conclude(launch, run.worker_output);
  if (recorder) recorder->record(run.worker_output);
  return run;
}

/// A worker is not ended over news that cannot be recorded.
void WorkerLauncher::report_news(int pid, const WorkerOutput& worker_output) {
  const auto& attempt = assignment_.attempt.attempt;
  const auto& agent = assignment_.agent.agent;
  try {
    log_.transact([&](eventlog::Batch& batch) {
      mesh::record(batch, mesh::RecordLaunch{{.attempt = attempt, .agent = agent, .pid = pid}});
      if (const auto& session = worker_output.session)
        mesh::record(
            batch, mesh::RecordSession{{.attempt = attempt, .agent = agent, .session = *session}});
    });
  } catch (const std::system_error& failure) {
    warn_(failure.what());
  } catch (const NewerLedger&) {
    return;  // The session is recorded with the outcome.
  }
}

}  // namespace meshledger::workers
