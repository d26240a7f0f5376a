#pragma once

#include <optional>
#include <set>

#include "mesh/core/history.hpp"

/// Which accounts a piece of work draws on. Whatever a worker causes draws on all of that worker's
/// accounts too, so handing work on never takes it out of a budget.
namespace meshledger::mesh {

using Accounts = std::set<Account>;

/// The fleet's own, and its repository's day. None for a fleet that the history lacks.
Accounts accounts_of(const History& history, const FleetId& fleet);
/// Those of the attempt that the worker started last.
Accounts accounts_of(const History& history, const AgentId& worker);
/// For these two, it does not matter whether the history has the attempt or the task yet.
Accounts accounts_of(const History& history, const AttemptQueued& attempt);
Accounts accounts_of(const History& history, const TaskAdded& task);

/// The worker that spawned the agent, or whose work it reviews.
std::optional<AgentId> sponsor_of(const History& history, const AgentId& agent);

}  // namespace meshledger::mesh
