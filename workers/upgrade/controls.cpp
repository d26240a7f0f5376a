#include "workers/upgrade/controls.hpp"

#include <algorithm>

#include <fcntl.h>

#include "mesh/runs/task.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {

AttemptControls controls_in(const mesh::History& history, const AttemptId& attempt,
                            const FleetId& fleet, const std::optional<TaskId>& task) {
  const auto fleets_own = history.last(mesh::keys::timeout(fleet));
  return {.is_cancelled = history.has(mesh::keys::stop_request(attempt)),
          .is_abandoned = history.has(mesh::keys::ending(attempt)),
          .is_parked = task && mesh::is_parked(mesh::phase_of(history, *task)),
          .timeout = fleets_own ? std::optional{fleets_own->timeout} : std::nullopt};
}

void request_controls(const AttemptFolder& folder) {
  Descriptor::open(folder.controls(), O_RDONLY | O_CREAT);
}

bool has_controls_to_relay(const Path& ledger, const mesh::Present& present) {
  return std::ranges::any_of(present.all(mesh::keys::running_attempts()),
                             [&ledger](const AttemptStarted& attempt) {
                               return exists(AttemptFolder{ledger, attempt.attempt}.controls());
                             });
}

void relay_controls(const eventlog::Log& log, const AttemptStarted& attempt,
                    const AttemptFolder& folder) {
  if (!exists(folder.controls())) return;
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const bool is_turn = history.known(mesh::keys::attempt(attempt.attempt)).turn.has_value();
  const auto task = is_turn ? std::nullopt : mesh::Task::of_worker(history, attempt.agent);
  const auto bytes = encode_controls(
      controls_in(history, attempt.attempt, history.known(mesh::keys::agent(attempt.agent)).fleet,
                  task ? std::optional{task->id()} : std::nullopt));
  if (bytes != read_file(folder.controls(), limits::mebibyte))
    replace_file(folder.controls(), bytes);
}

std::optional<AttemptControls> relayed_controls(const AttemptFolder& folder) {
  const auto bytes = content_if_any(folder.controls(), limits::mebibyte);
  return bytes.empty() ? std::nullopt : std::optional{decode_controls(bytes)};
}

}  // namespace meshledger::workers
