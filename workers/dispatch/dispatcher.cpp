#include "workers/dispatch/dispatcher.hpp"

#include <ctime>
#include <span>
#include <system_error>

#include <fcntl.h>

#include "eventlog/copy_mark.hpp"
#include "mesh/attempts/holds.hpp"
#include "mesh/attempts/rules.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/imports/rules.hpp"
#include "mesh/runs/rules.hpp"
#include "mesh/runs/scheduler/scheduler.hpp"
#include "mesh/runs/task.hpp"
#include "platform/os/process.hpp"
#include "schema/errors.hpp"
#include "schema/limits.hpp"
#include "schema/usage.hpp"
#include "workers/dispatch/attempt_folder.hpp"
#include "workers/dispatch/background_dispatcher.hpp"
#include "workers/dispatch/delegates.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/landers.hpp"
#include "workers/dispatch/process_tree.hpp"
#include "workers/dispatch/run_folder.hpp"
#include "workers/dispatch/stuck_mark.hpp"
#include "workers/output/worker_result.hpp"
#include "workers/upgrade/controls.hpp"

namespace meshledger::workers {
namespace {

Descriptor lock_file_of(const AttemptFolder& folder) {
  create_private_folder(folder.path);
  return Descriptor::open(folder.lock(), O_RDONLY | O_CREAT);
}

/// One from an earlier try is kept, since in a cluster that try may yet take effect.
SecretKey secret_in(const AttemptFolder& folder) {
  const auto kept =
      exists(folder.token()) ? SecretKey::from_token(folder.read_token()) : std::nullopt;
  if (kept) return *kept;
  const auto secret = SecretKey::generate();
  write_file(folder.token(), secret.token());
  return secret;
}

/// Whether another supervisor would repeat nothing: none has begun, as when the process that was
/// starting it was killed, or one of an earlier release has saved the outcome.
bool awaits_supervisor(const AttemptFolder& folder) {
  return exists(folder.token()) && (!exists(folder.outbox()) || exists(folder.outcome())) &&
         !exists(folder.relaunch_marker());
}

mesh::EndAttempt failure_of(const auto& attempt, std::string reason,
                            std::optional<StoppedReason> stop = std::nullopt) {
  return {.ending = {.attempt = attempt.attempt,
                     .agent = attempt.agent,
                     .status = AgentStatus::failed,
                     .stopped_reason = stop,
                     .error = Text::salted(std::move(reason))}};
}

Time boot_time() {
  timespec uptime{};
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  return system_time() - std::chrono::seconds{uptime.tv_sec + 1};
}

/// A supervisor records any signal that it can catch, so one that left no outcome had no chance to.
std::string cause_of_loss(Time started_at) {
  if (started_at < boot_time()) return "its supervisor was lost when the machine restarted";
  return "its supervisor was killed or crashed, as when memory runs out, so nothing saw how it "
         "ended";
}

mesh::EndAttempt loss_of(const mesh::History& history, const mesh::Fact<AttemptStarted>& attempt,
                         const AttemptFolder& folder) {
  AttemptEnded ending{.attempt = attempt.attempt,
                      .agent = attempt.agent,
                      .status = AgentStatus::interrupted,
                      .stopped_reason = StoppedReason::process_lost,
                      .error = Text::salted(cause_of_loss(attempt.time)),
                      .last_output_at = folder.last_output_at(),
                      .usage = total_of(mesh::usage_of(history, attempt.attempt))};
  // Nobody saw how the worker ended, so its word that it was done does not count. Giving up does.
  const auto contract = read_result_file(folder.result()).contract;
  if (contract == ResultContract::refused || contract == ResultContract::blocked)
    ending.result_contract = contract;
  return {.ending = std::move(ending)};
}

/// The scheduler queues a task's worker without a folder. If the run's file is gone, as in a copy
/// of the ledger, the attempt fails when it is handed over.
void provide_for_task(const Path& ledger, const mesh::History& history,
                      const AttemptQueued& attempt) {
  const auto task = mesh::Task::of_worker(history, attempt.agent);
  if (!task) return;
  std::error_code absent;
  copy_file(environment_file_of(ledger, task->terms),
            AttemptFolder{ledger, attempt.attempt}.environment(),
            std::filesystem::copy_options::skip_existing, absent);
}

/// Cancelling an attempt that is held ends the hold.
void drop(eventlog::Batch& batch, const AttemptQueued& attempt) {
  auto command =
      failure_of(attempt, "it was cancelled before it started", StoppedReason::cancelled);
  if (mesh::hold_on(mesh::History{batch}, attempt, batch.now())) {
    command.ending.usage_limit =
        UsageLimit{.host = attempt.host, .runtime = attempt.runtime, .until = batch.now()};
  }
  mesh::record(batch, command);
}

void defer(eventlog::Batch& batch, const AttemptQueued& attempt) {
  if (const auto task = mesh::Task::of_worker(mesh::History{batch}, attempt.agent)) {
    mesh::record(batch, mesh::ReportTask{{.task = task->id(),
                                          .agent = attempt.agent,
                                          .failure = FailureKind::usage_limit}});
  }
  mesh::record(batch,
               failure_of(attempt, "it was not started, as its provider is at a usage limit"));
}

}  // namespace

void Dispatcher::advance() const {
  try {
    // Its attempts are the original's, and a mere look must not fork it from that.
    if (eventlog::is_unchanged_copy(log_)) return;
    // Cut off from its cluster, each write would keep a read waiting, only to fail.
    if (!log_.staleness()) {
      reconcile();
      keep_time();
      while (start_some()) {
      }
      start_delegates(log_, supervisor_, warn_);
      start_landers(log_, supervisor_, warn_);
      forget_environments(log_);
    }
    if (needs_background_dispatcher(log_)) advance_later();
  } catch (const std::system_error& failure) {
    warn_(fmt::format("cannot start queued workers or record lost ones: {}", failure.what()));
    if (log_.staleness()) advance_later();
  } catch (const NewerLedger&) {
    // The program at our path is likely to be the release that upgraded the ledger.
    advance_later();
    throw;
  }
}

void Dispatcher::advance_later() const { start_background_dispatcher(log_, supervisor_, warn_); }

std::vector<AgentId> Dispatcher::unsupervised() const {
  std::vector<AgentId> agents;
  if (eventlog::is_unchanged_copy(log_)) return agents;
  for (const auto& attempt : mesh::Present{log_.read()}.all(mesh::keys::running_attempts())) {
    if (lock_left_by(attempt.attempt)) agents.push_back(attempt.agent);
  }
  return agents;
}

std::optional<FileLock> Dispatcher::lock_left_by(const AttemptId& attempt) const {
  if (other_host_of(log_, attempt)) return std::nullopt;
  // A supervisor reports before it lets go, so the lock is tried before the log is read again.
  auto lock = FileLock::try_to_take(lock_file_of({log_.folder(), attempt}));
  if (!lock || mesh::History{log_.read()}.has(mesh::keys::ending(attempt))) return std::nullopt;
  return lock;
}

void Dispatcher::reconcile() const {
  for (const auto& stranded : mesh::Present{log_.read()}.all(mesh::keys::stranded_agents())) {
    mesh::record(log_, mesh::LoseAgent{stranded.agent});
  }
  for (const auto& attempt : mesh::Present{log_.read()}.all(mesh::keys::running_attempts())) {
    const AttemptFolder folder{log_.folder(), attempt.attempt};
    relay_controls(log_, attempt, folder);
    const auto lock = lock_left_by(attempt.attempt);
    if (!lock) continue;
    if (awaits_supervisor(folder)) {
      write_file(folder.relaunch_marker(), "");
      hand_over(attempt, *lock);
      continue;
    }
    const auto launch = mesh::History{log_.read()}.last(mesh::keys::launch(attempt.attempt));
    kill_orphans(folder.path, launch ? std::optional{launch->pid} : std::nullopt);
    folder.forget_secrets();
    mark_stuck(folder, std::nullopt);
    const auto loss = loss_of(mesh::History{log_.read()}, attempt, folder);
    mesh::record(log_, loss);
  }
}

void Dispatcher::keep_time() const {
  const auto now = log_.now();
  if (!mesh::is_behind_clock(mesh::Present{log_.read()}, now)) return;
  log_.transact(mesh::catch_up_with_clock);
}

bool Dispatcher::start_some() const {
  if (queue_plan_in(log_.read()).is_empty()) return false;

  std::vector<Start> started;
  bool has_acted = false;
  log_.transact([&](eventlog::Batch& batch) {
    started.clear();
    started = follow_queue_plan(batch);
    has_acted = batch.end() != batch.start();
  });
  for (auto& [attempt, lock] : started) hand_over(attempt, FileLock{std::move(lock)});
  return has_acted;
}

mesh::QueuePlan Dispatcher::queue_plan_in(const eventlog::Snapshot& log) const {
  const auto& binding = log_.binding();
  return mesh::plan_queue(mesh::Present{log}, log_.now(),
                          binding ? std::optional{binding->host} : std::nullopt);
}

std::vector<Dispatcher::Start> Dispatcher::follow_queue_plan(eventlog::Batch& batch) const {
  const auto [to_start, to_drop, to_defer, has_held] = queue_plan_in(batch);
  for (const auto& attempt : to_drop) {
    AttemptFolder{log_.folder(), attempt.attempt}.forget_secrets();
    drop(batch, attempt);
  }
  for (const auto& attempt : to_defer) {
    AttemptFolder{log_.folder(), attempt.attempt}.forget_secrets();
    defer(batch, attempt);
  }
  std::vector<Start> started;
  for (const auto& attempt :
       std::span{to_start}.first(std::min(to_start.size(), limits::starts_per_commit))) {
    // What was recorded just now may have stopped its graph.
    if (mesh::History{batch}.has(mesh::keys::stop_request(attempt.attempt))) continue;
    const AttemptFolder folder{log_.folder(), attempt.attempt};
    // It has its lock before it is recorded, so nobody who reads the record can take it for lost.
    // One who has that lock now is starting it, and is waiting for the cluster's answer.
    auto lock = FileLock::try_to_take(lock_file_of(folder));
    if (!lock) continue;
    const AttemptStarted start{.attempt = attempt.attempt,
                               .agent = attempt.agent,
                               .key = secret_in(folder).public_key(),
                               .signs_mail = true};
    started.emplace_back(start, *std::move(lock));
    provide_for_task(log_.folder(), mesh::History{batch}, attempt);
    mesh::record(batch, mesh::StartAttempt{start});
  }
  return started;
}

void Dispatcher::hand_over(const AttemptStarted& attempt, const FileLock& lock) const {
  const AttemptFolder folder{log_.folder(), attempt.attempt};
  try {
    const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
    const auto errors = Descriptor::open(folder.errors(), O_WRONLY | O_CREAT | O_APPEND);
    start_detached(
        {.program = supervisor_,
         .arguments = {"supervise", "--ledger", log_.folder().string(), attempt.attempt.str()},
         .environment = folder.read_environment(),
         .descriptors = {nowhere.number(), nowhere.number(), errors.number(),
                         lock.descriptor().number()}});
  } catch (const std::system_error& failure) {
    folder.forget_secrets();
    mesh::record(log_, failure_of(attempt, failure.what()));
  }
}

}  // namespace meshledger::workers
