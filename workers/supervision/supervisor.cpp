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
#include "workers/supervision/retry.hpp"
#include "workers/supervision/worker_launcher.hpp"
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
        acceptance_{log, assignment_, worker_settings, watch_, warn},
        launcher_{log, assignment_, worker_settings, watch_, warn} {}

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
    return {
        .verdict = std::move(verdict), .session = launcher_.session(), .worktree = worktree_start_};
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
      const auto& runtime = runtime_for(assignment_, worker_settings_);
      launcher_.check_budgets(runtime);
      if (const auto& stop = watch_.stop())
        return Verdict::stopped_before_launch(assignment_, *stop);
      return launcher_.work(runtime, take_directory());
    } catch (const NewerLedger&) {
      throw;
    } catch (const std::exception& failure) {
      const auto& stop = watch_.stop();
      return stop ? Verdict::stopped(assignment_, *stop)
                  : Verdict::failure(assignment_, failure.what());
    }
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
      // A worker that a budget stopped before it changed anything may have been cleaned up.
      if (!assignment_.goes_on() || !earlier || (!revision && earlier->changed_count == 0))
        return worktree.open(attempt().directory, inheritance());
      auto directory = worktree.open(attempt().directory, {});
      worktree.go_on_from(earlier->base, revision ? revision->merge : std::nullopt);
      return directory;
    } catch (const NewerLedger&) {
      throw;
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error{fmt::format("cannot isolate it in a worktree: {}", failure.what())};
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
          if (session) {
            mesh::record(batch, mesh::RecordSession{{.attempt = attempt().attempt,
                                                     .agent = attempt().agent,
                                                     .session = *session}});
          }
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
  WorkerLauncher launcher_;
  std::optional<WorktreeStart> worktree_start_;
};

}  // namespace

void supervise(eventlog::Log& log, const AttemptId& attempt, const WorkerSettings& worker_settings,
               const StartReview& start_review, const Warn& warn) {
  Supervisor{log, attempt, worker_settings, start_review, warn}.run();
}

}  // namespace meshledger::workers
