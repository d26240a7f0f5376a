#pragma once

#include <string>

#include "mesh/core/history.hpp"

namespace meshledger::landing {

/// A worker's prompt, or its task.
std::string first_request_of(const mesh::History& history, const AgentId& agent);
/// The same, and what people and leads have asked of it since. It has no word of the worker's own,
/// or of an earlier reviewer.
std::string request_of(const mesh::History& history, const AgentId& agent);

/// A run's goal and its criteria, or an orchestration's title.
std::string request_of(const mesh::History& history, const RunId& run);

}  // namespace meshledger::landing
