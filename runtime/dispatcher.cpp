#include "runtime/dispatcher.hpp"

#include <span>
#include <system_error>

#include <fcntl.h>

#include "mesh/attempts/rules.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/requests.hpp"
#include "runtime/attempt_folder.hpp"
#include "runtime/declaration.hpp"
#include "runtime/process.hpp"
#include "runtime/process_tree.hpp"
#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

/// An attempt that is about to be recorded as started. It holds its lock already, so nobody who
/// reads the record can take it for lost.
struct Starter {
  AttemptQueued attempt;
  AttemptFolder folder;
  FileLock lock;
  SecretKey secret = SecretKey::generate();

  void hand_to_supervisor(const Path& program, const Path& ledger) const {
    write_file(folder.token(), secret.token());
    const auto nowhere = Descriptor::open("/dev/null", O_RDWR);
    const auto errors = Descriptor::open(folder.errors(), O_WRONLY | O_CREAT | O_APPEND);
    start_detached({.program = program,
                    .arguments = {"supervise", "--ledger", ledger.string(), attempt.attempt.str()},
                    .environment = folder.read_environment(),
                    .descriptors = {nowhere.number(), nowhere.number(), errors.number(),
                                    lock.descriptor().number()}});
  }
};

mesh::EndAttempt failure_of(const AttemptQueued& attempt, std::string reason,
                            std::optional<StoppedReason> stop = std::nullopt) {
  return {.ending = {.attempt = attempt.attempt,
                     .agent = attempt.agent,
                     .status = AgentStatus::failed,
                     .stopped_reason = stop,
                     .error = Text::seal(std::move(reason))}};
}

mesh::EndAttempt loss_of(const AttemptStarted& attempt, const AttemptFolder& folder) {
  AttemptEnded ending{.attempt = attempt.attempt,
                      .agent = attempt.agent,
                      .status = AgentStatus::interrupted,
                      .stopped_reason = StoppedReason::process_lost,
                      .last_output_at = folder.last_output_at()};
  // Nobody saw how the worker ended, so its word that it was done does not count. Giving up does.
  const auto contract = read_result_file(folder.result()).contract;
  if (contract == ResultContract::refused || contract == ResultContract::blocked)
    ending.result_contract = contract;
  return {.ending = std::move(ending)};
}

}  // namespace

void Dispatcher::advance() const {
  try {
    reconcile();
    while (start_some()) {
    }
  } catch (const std::system_error& failure) {
    warn_(fmt::format("workers cannot be started, or recorded as lost: {}", failure.what()));
  }
}

void Dispatcher::reconcile() const {
  for (const auto& attempt : mesh::History{log_.read()}.all(mesh::keys::running_attempts())) {
    const AttemptFolder folder{log_.folder(), attempt.attempt};
    // A supervisor reports before it lets go, so the lock is tested before the log.
    if (FileLock::is_held(folder.lock())) continue;
    if (mesh::History{log_.read()}.has(mesh::keys::ending(attempt.attempt))) continue;
    kill_remains(attempt.attempt);
    folder.forget_secrets();
    mesh::record(log_, loss_of(attempt, folder));
  }
}

bool Dispatcher::start_some() const {
  if (mesh::agenda_of(mesh::History{log_.read()}).is_empty()) return false;

  auto batch = log_.write();
  const auto [to_start, to_drop] = mesh::agenda_of(mesh::History{batch});
  for (const auto& attempt : to_drop) {
    AttemptFolder{log_.folder(), attempt.attempt}.forget_secrets();
    mesh::record(
        batch, failure_of(attempt, "it was cancelled before it started", StoppedReason::cancelled));
  }
  std::vector<Starter> starters;
  for (const auto& attempt :
       std::span{to_start}.first(std::min(to_start.size(), limits::starts_per_commit))) {
    const AttemptFolder folder{log_.folder(), attempt.attempt};
    create_private_folder(folder.path);
    starters.push_back(
        {.attempt = attempt,
         .folder = folder,
         .lock = {Descriptor::open(folder.lock(), O_RDONLY | O_CREAT), FileLock::Mode::exclusive}});
    mesh::record(batch, mesh::StartAttempt{{.attempt = attempt.attempt,
                                            .agent = attempt.agent,
                                            .key = starters.back().secret.public_key()}});
  }
  std::move(batch).commit();

  for (const auto& starter : starters) {
    try {
      starter.hand_to_supervisor(supervisor_, log_.folder());
    } catch (const std::system_error& failure) {
      starter.folder.forget_secrets();
      mesh::record(log_, failure_of(starter.attempt, failure.what()));
    }
  }
  return true;
}

}  // namespace meshledger::runtime
