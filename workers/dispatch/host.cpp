#include "workers/dispatch/host.hpp"

#include <sys/utsname.h>

#include "mesh/attempts/rules.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/runs/delegations.hpp"

namespace meshledger::workers {
namespace {

std::size_t abandon_workers(eventlog::Log& log, const std::string& host) {
  std::size_t ended = 0;
  log.transact([&](eventlog::Batch& batch) {
    ended = 0;
    for (const auto& attempt : mesh::live_attempts(mesh::Present{batch})) {
      if (attempt.host != host) continue;
      mesh::record(
          batch, mesh::EndAttempt{.ending = {.attempt = attempt.attempt,
                                             .agent = attempt.agent,
                                             .status = AgentStatus::interrupted,
                                             .stopped_reason = StoppedReason::process_lost,
                                             .error = Text::salted("its machine was abandoned")}});
      ++ended;
    }
  });
  return ended;
}

std::size_t abandon_delegates(eventlog::Log& log, const std::string& host) {
  std::size_t ended = 0;
  for (const auto& open : mesh::Present{log.read()}.all(mesh::keys::open_delegations())) {
    if (mesh::host_of(log.read(), open) != host) continue;
    mesh::conclude(log, open, DelegationStage::abandoned,
                   mesh::failure_of(FailureKind::unknown, "its machine was abandoned"));
    ++ended;
  }
  return ended;
}

}  // namespace

std::string host_name() {
  utsname system{};
  uname(&system);
  return std::data(system.nodename);
}

std::string host_of(const eventlog::Log& log) {
  const auto& binding = log.binding();
  return binding ? binding->host : host_name();
}

bool is_here(const eventlog::Log& log, const std::string& host) {
  const auto& binding = log.binding();
  return !binding || binding->host == host;
}

std::optional<std::string> other_host_of(const eventlog::Log& log, const AttemptId& attempt) {
  if (!log.binding()) return std::nullopt;
  const auto queued = mesh::History{log.read()}.last(mesh::keys::attempt(attempt));
  return !queued || is_here(log, queued->host) ? std::nullopt : std::optional{queued->host};
}

std::size_t abandon_host(eventlog::Log& log, const std::string& host) {
  // An ending may queue a retry, or the next task, on that same host.
  for (std::size_t total = 0;;) {
    const auto ended = abandon_workers(log, host) + abandon_delegates(log, host);
    if (ended == 0) return total;
    total += ended;
  }
}

}  // namespace meshledger::workers
