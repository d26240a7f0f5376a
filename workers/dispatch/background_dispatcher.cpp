#include "workers/dispatch/background_dispatcher.hpp"

#include <algorithm>
#include <thread>

#include <fcntl.h>

#include "eventlog/follower.hpp"
#include "mesh/attempts/schedule.hpp"
#include "platform/os/process.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/landers.hpp"
#include "workers/dispatch/run_folder.hpp"
#include "workers/upgrade/controls.hpp"

namespace meshledger::workers {
namespace {

std::optional<FileLock> take_lock(const eventlog::Log& log) {
  return FileLock::try_to_take(
      Descriptor::open(background_dispatcher_lock_in(log.folder()), O_RDONLY | O_CREAT));
}

void serve(const eventlog::Log& log, const Dispatcher& dispatcher) {
  log.refresh();
  for (const eventlog::Follower follower{log}; eventlog::Log::exists_in(log.folder());) {
    follower.clear();
    // Asked first, since a start that was in doubt leaves the queue when it lands, unsupervised.
    const bool is_needed = log.staleness() || needs_background_dispatcher(log);
    dispatcher.advance();
    if (!is_needed && !log.staleness()) return;
    std::this_thread::sleep_for(limits::supervisor_poll_interval);
    wait_for_input({follower.descriptor()}, Instant::clock::now() + limits::wait_tick);
  }
}

}  // namespace

bool needs_background_dispatcher(const eventlog::Log& log) {
  if (!eventlog::Log::exists_in(log.folder())) return false;
  if (has_controls_to_relay(log.folder(), mesh::Present{log.read()})) return true;
  const auto& binding = log.binding();
  if (mesh::awaits_provider(mesh::Present{log.read()}, log.now(),
                            binding ? std::optional{binding->host} : std::nullopt))
    return true;
  if (!binding) return false;
  return keeps_environments(log.folder()) || has_live_landings(log) ||
         std::ranges::any_of(
             mesh::Present{log.read()}.all(mesh::keys::queued_attempts()),
             [&log](const AttemptQueued& attempt) { return is_here(log, attempt.host); });
}

void start_background_dispatcher(const eventlog::Log& log, const Path& program, const Warn& warn) {
  try {
    if (!take_lock(log)) return;
    const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
    start_detached({.program = program,
                    .arguments = {"steward", "--ledger", log.folder().string()},
                    .descriptors = {nowhere.number(), nowhere.number(), nowhere.number()}});
  } catch (const std::system_error& failure) {
    warn(
        fmt::format("cannot start the background dispatcher, so waiting work starts only when a "
                    "command next runs on this machine: {}",
                    failure.what()));
  }
}

void run_background_dispatcher(const eventlog::Log& log, const Dispatcher& dispatcher) {
  // It looks once more after it has let go, for work whose asker found the post still taken.
  do {
    const auto post = take_lock(log);
    if (!post) return;
    serve(log, dispatcher);
  } while (needs_background_dispatcher(log));
}

}  // namespace meshledger::workers
