#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mesh/core/history.hpp"

/// The events that hold the text of a change's tests, reviews, revisions and landings. Each
/// function gives nothing for an id that the log does not know, and may give an event twice.
namespace meshledger::mesh {

/// The worker's revisions, test runs, reviews and landings. For a reviewer, its findings.
std::vector<Position> events_on_work_of(const History& history, const AgentId& agent);

/// The run, and the revision or the refusal that quotes its output.
std::vector<Position> events_of(const History& history, const TestRunId& run);

/// The landing, its councils and its reviews, the tests of its results, and the revisions that it
/// asked for.
std::vector<Position> events_of(const History& history, const LandingId& landing);

/// The whole ids of the test runs and landings that have this short id. It reads the ids of all.
std::vector<std::string> test_runs_and_landings_called(const History& history,
                                                       std::string_view short_id);

}  // namespace meshledger::mesh
