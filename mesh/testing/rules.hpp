#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mesh/core/identity.hpp"

/// The runs of a project's tests that meshledger makes itself.
namespace meshledger::mesh {

namespace keys {
Key<TestsRan> test_runs();
Key<TestsRan> test_run(const TestRunId& id);
Key<TestsRan> tests_on(std::string_view tree);
/// The runs on a worker's commits, snapshots and base.
Key<TestsRan> tests_of(const AgentId& agent);
}  // namespace keys

struct RecordTests {
  TestsRan run;
  std::optional<Repository> repository{};
};

/// Only the program records a run, once, and with a seal over all that the run says. Whose key
/// that must be is for the gate to decide.
Decision decide(const RuleContext& context, const RecordTests& command);

/// The text that a run's seal signs. docs/reference/log-format.md specifies it.
std::string test_statement(const LedgerId& ledger, const TestsRan& run);
Seal seal_for(const LedgerId& ledger, const TestsRan& run, const SecretKey& key);
bool has_valid_seal(const LedgerId& ledger, const TestsRan& run);

/// Refuses unless the log has that run, and it passed on this commit.
std::optional<Refusal> check_passed(const History& history, const TestRunId& id,
                                    std::string_view commit);

}  // namespace meshledger::mesh
