#include "runtime/steward.hpp"

#include <algorithm>
#include <thread>

#include <fcntl.h>

#include "eventlog/follower.hpp"
#include "mesh/history.hpp"
#include "runtime/host.hpp"
#include "runtime/process.hpp"
#include "runtime/run_folder.hpp"
#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

bool has_work_to_start(const eventlog::Log& log) {
  if (!log.binding() || !eventlog::Log::exists_in(log.folder())) return false;
  return keeps_environments(log.folder()) ||
         std::ranges::any_of(
             mesh::History{log.read()}.all(mesh::keys::queued_attempts()),
             [&log](const AttemptQueued& attempt) { return is_here(log, attempt.host); });
}

std::optional<FileLock> take_post(const eventlog::Log& log) {
  return FileLock::try_to_take(Descriptor::open(steward_lock_in(log.folder()), O_RDONLY | O_CREAT));
}

}  // namespace

void summon_steward(const eventlog::Log& log, const Path& program, const Warn& warn) {
  try {
    if (!has_work_to_start(log) || !take_post(log)) return;
    const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
    start_detached({.program = program,
                    .arguments = {"steward", "--ledger", log.folder().string()},
                    .descriptors = {nowhere.number(), nowhere.number(), nowhere.number()}});
  } catch (const std::system_error& failure) {
    warn(fmt::format("work that another host frees will wait for a command here: {}",
                     failure.what()));
  }
}

void act_as_steward(const eventlog::Log& log, const Dispatcher& dispatcher) {
  // It looks once more after it has let go, for work whose asker found the post still taken.
  while (has_work_to_start(log)) {
    const auto post = take_post(log);
    if (!post) return;
    for (const eventlog::Follower follower{log}; has_work_to_start(log);) {
      follower.clear();
      dispatcher.advance();
      std::this_thread::sleep_for(limits::supervisor_rest);
      wait_for_input({follower.descriptor()}, Instant::clock::now() + limits::wait_tick);
    }
  }
}

}  // namespace meshledger::runtime
