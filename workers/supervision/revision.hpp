#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/reviews/review.hpp"
#include "workers/worker_settings.hpp"

/// What a worker is told when its work comes back, and the attempt in which it goes on.
namespace meshledger::workers {

inline constexpr std::string_view advice_on_tests =
    "Mend the cause. Do not delete or weaken a test to make it pass.";
inline constexpr std::string_view advice_on_findings =
    "Deal with each finding, or say in your result why it is mistaken.";

/// How the command failed, and the end of its output. Empty if it passed.
std::string failure_in(const TestResult& result);
std::string failures_in(const TestsRan& run);
/// If commands that fail in `run` fail in the run on its base too, a clause that says so.
std::optional<std::string> inherited_failures_of(const TestsRan& run, const TestsRan& base);
/// The findings of the reviewers who declined. The ballots must have been read with their text.
std::string findings_in(const std::vector<mesh::Opinion>& opinions);
/// If one of the reviewers has ended without voting, which one, and why.
std::optional<std::string> silence_in(const mesh::History& history,
                                      const std::vector<mesh::Opinion>& opinions);

/// The attempt that follows the agent's latest, on the same machine and runtime.
AttemptQueued next_attempt_of(const mesh::History& history, const AgentId& agent,
                              const WorkerSettings& worker_settings);

/// A host's conversation with an agent.
struct HostSession {
  std::string id;
  /// What its attempts have used so far.
  UsageByModel usage{};
};

/// That of the agent's latest attempt on this runtime that had one.
std::optional<HostSession> session_of(const mesh::History& history, const AgentId& agent,
                                      const std::string& runtime);

}  // namespace meshledger::workers
