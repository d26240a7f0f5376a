#include "workers/dispatch/delegates.hpp"

#include <span>
#include <system_error>

#include <fcntl.h>

#include "mesh/runs/delegations.hpp"
#include "platform/os/process.hpp"
#include "schema/limits.hpp"
#include "workers/dispatch/host.hpp"
#include "workers/dispatch/run_folder.hpp"

namespace meshledger::workers {
namespace {

void start_delegate(eventlog::Log& log, const Path& program, const DelegationMoved& seen,
                    const Warn& warn) {
  const auto file = lock_file_of(log.folder(), seen);
  create_private_folder(file.parent_path());
  const auto lock = FileLock::try_to_take(Descriptor::open(file, O_WRONLY | O_CREAT | O_APPEND));
  if (!lock) return;
  // A delegate records its end before it lets go, so the log is read again under the lock.
  const auto delegation =
      mesh::History{log.read()}.known(mesh::keys::delegation(seen.task, seen.attempt));
  if (mesh::is_final(delegation.stage)) return;
  const auto environment = environment_file_of(
      log.folder(), mesh::History{log.read()}.known(mesh::keys::task(seen.task)));
  try {
    const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
    start_detached(
        {.program = program,
         .arguments = {"delegate", "--ledger", log.folder().string(), seen.task.str(),
                       std::to_string(seen.attempt)},
         .environment = Environment::from_block(read_file(environment, limits::line_bytes)),
         .descriptors = {nowhere.number(), nowhere.number(), lock->descriptor().number()}});
  } catch (const std::system_error& failure) {
    // The remote agent is at work, and the next process may well be able to start a delegate.
    if (delegation.stage != DelegationStage::queued && exists(environment)) {
      warn(fmt::format("cannot start the process that follows the remote task {}: {}", seen.task,
                       failure.what()));
      return;
    }
    mesh::conclude(log, delegation, DelegationStage::abandoned,
                   mesh::failure_of(FailureKind::launch_failed, failure.what()));
  }
}

}  // namespace

void start_delegates(eventlog::Log& log, const Path& program, const Warn& warn) {
  auto open = mesh::Present{log.read()}.all(mesh::keys::open_delegations());
  std::erase_if(open, [&log](const DelegationMoved& each) {
    return !is_here(log, mesh::host_of(log.read(), each));
  });
  std::ranges::stable_partition(
      open, [](const DelegationMoved& each) { return each.stage != DelegationStage::queued; });
  for (const auto& delegation : std::span{open}.first(std::min(open.size(), limits::delegates)))
    start_delegate(log, program, delegation, warn);
}

}  // namespace meshledger::workers
