#include "workers/supervision/watch.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

#include <sys/signalfd.h>
#include <unistd.h>

#include "schema/errors.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/wait_mark.hpp"
#include "workers/upgrade/controls.hpp"

namespace meshledger::workers {
namespace {

Descriptor open_signal_descriptor() {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  Descriptor descriptor{signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (descriptor.number() < 0) throw_errno("cannot listen for signals");
  return descriptor;
}

}  // namespace

Watch::Watch(const eventlog::Log& log, const Assignment& assignment,
             const WorkerSettings& worker_settings)
    : log_{log},
      assignment_{assignment},
      worker_settings_{worker_settings},
      signals_{open_signal_descriptor()} {
  read_controls();
  look();
}

void Watch::wait(Instant until, int output, int errors) {
  if (stop_) {
    wait_for_input({output, errors, signals_.number()}, until);
    read_signals();
    return;
  }
  const auto now = Instant::clock::now();
  const bool is_listening = follower_ && is_log_quiet_;
  until = std::min({until, deadline(), task_deadline(), idle_deadline(),
                    is_listening ? now + follower_->poll_timeout() : resting_until_});
  wait_for_input({output, errors, signals_.number(), is_listening ? follower_->descriptor() : -1},
                 until);
  look();
}

void Watch::look() {
  read_signals();
  const auto now = Instant::clock::now();
  if (now >= resting_until_) {
    if (!follower_) follower_.emplace(log_);
    follower_->clear();
    read_controls();
  }
  if (now >= deadline()) {
    stop_for(StoppedReason::timeout,
             assignment_.attempt.turn
                 ? "the time for its turn ran out"
                 : fmt::format("it timed out, after {} ms", timeout_.value_or(Duration{}).count()));
  }
  if (const auto& task = assignment_.task; task && now >= task_deadline()) {
    stop_for(StoppedReason::timeout,
             assignment_.task_deadline == task->state.deadline
                 ? fmt::format("it timed out, after {} ms",
                               task->terms.timeout.value_or(Duration{}).count())
                 : "the time for its run ran out");
  }
  if (now >= idle_deadline()) discount_wait();
  if (now >= idle_deadline()) {
    stop_for(StoppedReason::silence,
             fmt::format("it timed out, after {} ms without output (MESHLEDGER_IDLE_TIMEOUT_MS)",
                         worker_settings_.longest_silence.count()));
  }
}

void Watch::read_controls() {
  try {
    if (!is_outdated_) read_log();
  } catch (const NewerLedger&) {
    is_outdated_ = true;
  }
  if (!is_outdated_) return;
  is_log_quiet_ = false;
  resting_until_ = Instant::clock::now() + limits::supervisor_poll_interval;
  if (const auto controls = relayed_controls(assignment_.folder)) obey(*controls);
}

void Watch::read_log() {
  const auto snapshot = log_.read();
  is_log_quiet_ = std::exchange(seen_, snapshot.end()) == snapshot.end();
  if (is_log_quiet_) return;
  resting_until_ = Instant::clock::now() + limits::supervisor_poll_interval;

  const auto& task = assignment_.task;
  obey(controls_in(mesh::History{snapshot}, assignment_.attempt.attempt, assignment_.agent.fleet,
                   task ? std::optional{task->id()} : std::nullopt));
}

void Watch::obey(const AttemptControls& controls) {
  timeout_ = controls.timeout ? controls.timeout : worker_settings_.timeout;
  if (controls.is_cancelled) stop_for(StoppedReason::cancelled, "it was cancelled");
  if (controls.is_abandoned) stop_for(StoppedReason::cancelled, "its machine was abandoned");
  if (std::exchange(is_parked_, controls.is_parked)) note_activity();
}

void Watch::read_signals() {
  for (signalfd_siginfo signal{}; read(signals_.number(), &signal, sizeof signal) > 0;) {
    if (signal.ssi_signo != SIGCHLD)
      stop_for(StoppedReason::process_lost,
               fmt::format("its supervisor got signal {}", signal.ssi_signo));
  }
}

void Watch::discount_wait() {
  if (const auto end = end_of_last_wait(assignment_.folder))
    last_output_at_ = Instant::clock::now() - std::max(system_time() - *end, Duration{});
}

void Watch::stop_for(StoppedReason reason, std::string message) {
  if (!stop_) stop_ = Stop{.reason = reason, .message = std::move(message)};
}

Instant Watch::deadline() const {
  if (const auto& turn = assignment_.attempt.turn) return assignment_.instant_of(turn->deadline);
  return timeout_ ? assignment_.instant_of(assignment_.task_started_at + *timeout_)
                  : Instant::max();
}

Instant Watch::task_deadline() const {
  return assignment_.task_deadline ? assignment_.instant_of(*assignment_.task_deadline)
                                   : Instant::max();
}

Instant Watch::idle_deadline() const {
  return last_output_at_ && !is_parked_ ? *last_output_at_ + worker_settings_.longest_silence
                                        : Instant::max();
}

}  // namespace meshledger::workers
