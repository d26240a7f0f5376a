#include "workers/supervision/supervisor.hpp"

#include <system_error>
#include <thread>

#include "mesh/attempts/rules.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/discussions/discussion.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/rules.hpp"
#include "mesh/runs/scheduler/inherited_commits.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/dispatcher.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/supervision/commit_worktree.hpp"
#include "workers/supervision/launch.hpp"
#include "workers/supervision/prompt.hpp"
#include "workers/supervision/retry.hpp"
#include "workers/supervision/revision.hpp"
#include "workers/supervision/work_recorder.hpp"
#include "workers/upgrade/controls.hpp"
#include "workers/upgrade/unrecorded_outcome.hpp"
#include "workers/worktrees/worktree.hpp"

namespace meshledger::workers {
namespace {

/// Whether a discussion's turn has its reply, or a review its ballot.
bool has_replied(const mesh::History& history, const Assignment& assignment) {
  const auto& attempt = assignment.attempt;
  if (!attempt.turn) {
    const auto& council = assignment.agent.review_council;
    return council && history.has(mesh::keys::ballots(*council, attempt.agent));
  }
  const auto discussion = mesh::Discussion::load(history, attempt.turn->discussion);
  const auto* wake = discussion ? discussion->wake(attempt.attempt) : nullptr;
  return wake != nullptr && wake->reply;
}

class Supervisor {
 public:
  Supervisor(eventlog::Log& log, const AttemptId& attempt, const WorkerSettings& worker_settings,
             const StartReview& start_review, const Warn& warn)
      : log_{log},
        worker_settings_{worker_settings},
        start_review_{start_review},
        warn_{warn},
        assignment_{Assignment::load(log, attempt)},
        watch_{log, assignment_, worker_settings},
        acceptance_{log, assignment_, worker_settings, watch_, warn} {}

  void run() {
    create_private_folder(assignment_.folder.outbox());
    auto outcome = UnrecordedOutcome::load(assignment_);
    try {
      if (!outcome) outcome = carry_out();
      conclude(*outcome);
    } catch (const NewerLedger&) {
      leave_to_later_release(outcome);
      throw;
    }
    // A signal may mean that the machine is going down, which is no time to start more.
    if (outcome->verdict.ending.status != AgentStatus::interrupted) start_more();
  }

 private:
  const AttemptQueued& attempt() const { return assignment_.attempt; }

  /// Throws NewerLedger only if the worker has not been launched.
  UnrecordedOutcome carry_out() {
    auto verdict = verdict_on_work();
    return {.verdict = std::move(verdict), .session = session_, .worktree = worktree_start_};
  }

  /// Each step leaves `outcome` such that another supervisor can go on from there.
  void conclude(UnrecordedOutcome& outcome) {
    if (has_replied(mesh::History{log_.read()}, assignment_)) outcome.verdict.accept_reply();
    if (outcome.worktree) {
      auto worktree = agents_worktree();
      worktree.resume(*outcome.worktree);
      if (assignment_.agent.review_council) {
        remove_reviewers_worktree(std::move(worktree), outcome.verdict);
      } else {
        commit_worktree(worktree, assignment_, log_, watch_, outcome.verdict);
      }
      outcome.worktree.reset();
    }
    auto verdict = outcome.verdict;
    if (assignment_.agent.isolation == Isolation::worktree)
      acceptance_.judge(verdict, start_review_);
    assignment_.folder.forget_secrets();
    hold_queue(verdict, assignment_, worker_settings_, log_.read(), log_.now());
    report_with_retries(verdict, outcome.session);
  }

  /// Without an outcome, the attempt is left as one that no supervisor has taken up.
  void leave_to_later_release(const std::optional<UnrecordedOutcome>& outcome) const {
    const auto& folder = assignment_.folder;
    if (outcome) {
      // The commit and a retry need these, and they may have been forgotten already.
      replace_file(folder.environment(), worker_settings_.environment.block());
      replace_file(folder.token(), assignment_.token);
      outcome->save(folder);
    } else {
      std::filesystem::remove_all(folder.outbox());
    }
    std::filesystem::remove(folder.relaunch_marker());
    request_controls(folder);
  }

  void start_more() const {
    try {
      Dispatcher{log_, worker_settings_.program, warn_}.advance();
    } catch (const NewerLedger&) {
      return;  // The outcome is recorded, and the dispatcher has passed the queue on.
    }
  }

  Verdict verdict_on_work() {
    try {
      const auto ready_at = assignment_.instant_of(assignment_.attempt.time + attempt().backoff);
      while (!watch_.stop() && Instant::clock::now() < ready_at) watch_.wait(ready_at);
      if (const auto& stop = watch_.stop()) return stopped_before_launch(*stop);
      const auto& runtime = runtime_for(assignment_, worker_settings_);
      return work(runtime, launch_context_for(assignment_, worker_settings_, take_directory()));
    } catch (const NewerLedger&) {
      throw;
    } catch (const std::exception& failure) {
      const auto& stop = watch_.stop();
      return stop ? Verdict::stopped(assignment_, *stop)
                  : Verdict::failure(assignment_, failure.what());
    }
  }

  Verdict stopped_before_launch(Stop stop) const {
    if (!assignment_.earlier_error.empty())
      stop.message += ", while waiting to be tried again after: " + assignment_.earlier_error;
    return Verdict::stopped(assignment_, stop);
  }

  int run_watched(const Invocation& step) { return run_step(step, assignment_, watch_); }

  Worktree agents_worktree() {
    return {log_.folder(), assignment_.agent, worker_settings_.environment,
            std::bind_front(&Supervisor::run_watched, this)};
  }

  std::vector<mesh::InheritedCommit> inheritance() const {
    const auto& task = assignment_.task;
    if (!task) return {};
    return mesh::inherited_commits_of(mesh::History{log_.read()}, task->terms);
  }

  Path take_directory() {
    if (assignment_.agent.isolation == Isolation::none) return attempt().directory;
    // A fresh one would lack all that the agent has done.
    const auto first = mesh::History{log_.read()}.all(mesh::keys::tries(attempt().agent)).at(0);
    if (!is_here(log_, first.host))
      throw std::runtime_error{
          fmt::format("its worktree is on the machine {}; wake it there", first.host)};
    auto worktree = agents_worktree();
    auto directory = open(worktree);
    worktree_start_ = worktree.start();
    acceptance_.prepare(worktree);
    write_file(assignment_.folder.base(), worktree.start().base);
    return directory;
  }

  Path open(Worktree& worktree) const {
    try {
      const auto& [revision, earlier] = std::tie(assignment_.revision, assignment_.earlier_work);
      if (!revision || !earlier) return worktree.open(attempt().directory, inheritance());
      auto directory = worktree.open(attempt().directory, {});
      worktree.go_on_from(earlier->base, revision->merge);
      return directory;
    } catch (const NewerLedger&) {
      throw;
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error{fmt::format("cannot isolate it in a worktree: {}", failure.what())};
    }
  }

  /// A revision goes on in its host's session, unless the host has lost that.
  Run run_in_session(const Runtime& runtime, const LaunchContext& launch) {
    const auto session = assignment_.revision && runtime.resumes
                             ? session_of(mesh::History{log_.read()}, attempt().agent, runtime.id)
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
    run.worker_output.warn("SESSION_LOST",
                           "the host no longer had the session, so a new one began");
    return run;
  }

  Run run_once(const Runtime& runtime, const LaunchContext& launch) {
    const auto input =
        memory_file(prompt_for(assignment_, runtime, launch, mesh::History{log_.read()}));
    auto worker = invocation_of(runtime, launch, assignment_);
    worker.descriptors = {input.number()};
    std::optional<WorkRecorder> recorder;
    WorkerOutput::ToolListener on_tool;
    if (runtime.kind == Runtime::Kind::agent) {
      on_tool =
          std::bind_front(&WorkRecorder::note_tool,
                          &recorder.emplace(log_, assignment_, launch.directory, launch.environment,
                                            std::bind_front(&Supervisor::run_watched, this)));
    }
    auto run = run_worker(std::move(worker), runtime, assignment_, watch_,
                          std::bind_front(&Supervisor::report_news, this), on_tool);
    if (runtime.conclude != nullptr) runtime.conclude(launch, run.worker_output);
    if (recorder) recorder->record(run.worker_output);
    return run;
  }

  Verdict work(const Runtime& runtime, const LaunchContext& launch) {
    if (const auto words = precheck(runtime, launch, assignment_, watch_)) {
      auto verdict = Verdict::failure(assignment_, *words);
      // A host can also just crash, as OpenCode does when two create its database at once.
      verdict.may_repeat = !mentions(*words, {"not found"});
      return verdict;
    }
    if (const auto& stop = watch_.stop()) return stopped_before_launch(*stop);
    auto run = run_in_session(runtime, launch);
    session_ = run.worker_output.session;
    auto verdict = judge(assignment_, runtime, launch.directory, std::move(run));

    const auto& agent = assignment_.agent;
    if (agent.access == FileAccess::read && !runtime.enforces_access) {
      verdict.warn(
          "ACCESS_NOT_ENFORCED",
          fmt::format("access is read, but the runtime {} cannot enforce that", runtime.id));
    }
    if (agent.workspace_binding &&
        !worker_settings_.workspaces.contains(*agent.workspace_binding)) {
      verdict.warn("UNKNOWN_WORKSPACE",
                   "its workspace_binding is not in MESHLEDGER_WORKSPACES, and was ignored");
    }
    return verdict;
  }

  mesh::RecordSession session_report(const std::string& session) const {
    return {{.attempt = attempt().attempt, .agent = attempt().agent, .session = session}};
  }

  /// A worker is not ended over news that cannot be recorded.
  void report_news(int pid, const WorkerOutput& worker_output) {
    try {
      log_.transact([&](eventlog::Batch& batch) {
        mesh::record(batch,
                     mesh::RecordLaunch{
                         {.attempt = attempt().attempt, .agent = attempt().agent, .pid = pid}});
        if (worker_output.session) mesh::record(batch, session_report(*worker_output.session));
      });
    } catch (const std::system_error& failure) {
      warn_(failure.what());
    } catch (const NewerLedger&) {
      return;  // The session is recorded with the outcome.
    }
  }

  /// The scheduler reads a stop from the ending itself.
  void report_on_task(eventlog::Batch& batch, const Verdict& verdict) const {
    const auto& task = assignment_.task;
    if (!task || verdict.ending.stopped_reason ||
        mesh::History{batch}.has(mesh::keys::ending(attempt().attempt)))
      return;
    mesh::record(batch,
                 mesh::ReportTask{
                     {.task = task->id(),
                      .agent = attempt().agent,
                      .report = verdict.report,
                      .failure = verdict.report ? std::nullopt : std::optional{verdict.fault}}});
  }

  void report(eventlog::Batch& batch, const Verdict& verdict,
              const std::optional<AttemptQueued>& retry) const {
    if (!retry) report_on_task(batch, verdict);
    mesh::record(
        batch,
        mesh::EndAttempt{.ending = verdict.ending, .retry = retry, .revision = verdict.revision});
    if (retry && mesh::History{batch}.has(mesh::keys::attempt(retry->attempt))) {
      AttemptFolder{log_.folder(), retry->attempt}.provide(worker_settings_.environment);
    }
    if (mesh::ends_its_tree(verdict.ending) && !attempt().turn) {
      mesh::record(batch,
                   mesh::StopAgents{mesh::descendants_of(mesh::History{batch}, attempt().agent)});
    }
  }

  /// The outcome exists nowhere else, so a full disk is waited out, or a cluster without a quorum.
  void report_with_retries(const Verdict& verdict, const std::optional<std::string>& session) {
    const auto retry = retry_after(verdict, assignment_, worker_settings_, log_.read());
    for (const auto deadline = Instant::clock::now() + limits::recording_timeout;;) {
      try {
        log_.transact([&](eventlog::Batch& batch) {
          if (session) mesh::record(batch, session_report(*session));
          report(batch, verdict, retry);
        });
        return;
      } catch (const std::system_error&) {
        if (Instant::clock::now() > deadline || !eventlog::Log::exists_in(log_.folder())) throw;
        std::this_thread::sleep_for(std::chrono::seconds{1});
      }
    }
  }

  eventlog::Log& log_;
  const WorkerSettings& worker_settings_;
  const StartReview& start_review_;
  const Warn& warn_;
  Assignment assignment_;
  Watch watch_;
  Acceptance acceptance_;
  std::optional<WorktreeStart> worktree_start_;
  std::optional<std::string> session_;
};

}  // namespace

void supervise(eventlog::Log& log, const AttemptId& attempt, const WorkerSettings& worker_settings,
               const StartReview& start_review, const Warn& warn) {
  Supervisor{log, attempt, worker_settings, start_review, warn}.run();
}

}  // namespace meshledger::workers
