#include "runtime/supervision/assignment.hpp"

#include <stdexcept>

namespace meshledger::runtime {

Assignment Assignment::load(const eventlog::Log& log, const AttemptId& attempt) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto start = history.last(mesh::keys::start(attempt));
  if (!start) throw std::runtime_error{fmt::format("the log has no started attempt {}", attempt)};

  const auto first = history.all(mesh::keys::tries(start->agent)).at(0);
  const AttemptFolder folder{log.folder(), attempt};
  return {.agent = history.known(mesh::keys::agent(start->agent), Reading::with_text),
          .attempt = history.known(mesh::keys::attempt(attempt)),
          .start = *start,
          .task_started_at = history.last(mesh::keys::start(first.attempt)).value_or(*start).time,
          .ledger = log.folder(),
          .folder = folder,
          .token = folder.read_token()};
}

}  // namespace meshledger::runtime
