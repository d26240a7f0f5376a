#pragma once

#include <optional>
#include <string>

#include "eventlog/log.hpp"
#include "schema/ids.hpp"

/// A worker belongs to the host that asked for it, which alone has its environment, its files and
/// the lock that shows it alive. In a cluster each replica is a host. Otherwise there is only one,
/// whatever it has been called.
namespace meshledger::workers {

/// This machine's.
std::string host_name();

/// What attempts and tasks that are asked for through `log` record.
std::string host_of(const eventlog::Log& log);

bool is_here(const eventlog::Log& log, const std::string& host);

/// The host of an attempt, unless that is this one.
std::optional<std::string> other_host_of(const eventlog::Log& log, const AttemptId& attempt);

/// Ends all that a host which is gone for good had running or queued. Returns how many attempts.
std::size_t abandon_host(eventlog::Log& log, const std::string& host);

}  // namespace meshledger::workers
