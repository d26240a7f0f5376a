#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/events/messages.hpp"

// The events of tests, revisions and landings as values. landing.fbs documents their fields.
namespace meshledger {

struct TestResult {
  std::string name;
  Digest command;
  TestStatus status{};
  std::optional<std::int32_t> exit_code{};
  Duration duration{};
  std::uint32_t tries = 1;
  bool has_network = false;
  std::uint64_t output_bytes = 0;
  Digest output_digest{};
  Text output_end{};

  bool has_passed() const { return status == TestStatus::passed; }
  bool is_flaky() const { return has_passed() && tries > 1; }
  bool operator==(const TestResult&) const = default;
};

struct TestsRan {
  TestRunId id;
  std::string commit;
  std::string tree;
  TestPurpose purpose{};
  std::optional<AgentId> agent{};
  Sandbox sandbox{};
  std::optional<TestResult> setup{};
  std::vector<TestResult> results{};
  Seal seal{};

  bool is_set_up() const { return !setup || setup->has_passed(); }
  bool has_passed() const {
    return is_set_up() && std::ranges::all_of(results, &TestResult::has_passed);
  }
  bool operator==(const TestsRan&) const = default;
};

struct RepositoryNoted {
  std::string subject;
  Repository repository;
  bool operator==(const RepositoryNoted&) const = default;
};

struct RevisionRequested {
  AgentId agent;
  RevisionCause cause{};
  Text note;
  std::optional<std::string> merge{};
  bool operator==(const RevisionRequested&) const = default;
};

struct LandingQueued {
  LandingId landing;
  Repository repository;
  std::string target;
  std::string host;
  std::string directory;
  std::optional<std::string> commit{};
  std::optional<std::string> branch{};
  std::optional<AgentId> agent{};
  std::optional<RunId> run{};
  std::optional<Text> message{};
  bool pushes = false;
  bool accepts_flagged = false;
  bool opens_pull_request = false;

  /// Whether the change is bound for the remote, so that its evidence must go there too.
  bool reaches_remote() const { return pushes || opens_pull_request; }
  bool operator==(const LandingQueued&) const = default;
};

struct Contribution {
  AgentId agent;
  std::string commit;
  bool operator==(const Contribution&) const = default;
};

struct LandingMoved {
  LandingId landing;
  LandingStage stage{};
  std::vector<Contribution> authors{};
  std::optional<std::string> onto{};
  std::optional<std::string> result{};
  std::optional<Change> change{};
  std::optional<TestRunId> tests{};
  std::optional<FleetId> review{};
  std::optional<MessageId> council{};
  std::optional<std::string> awaited{};
  std::optional<std::string> code{};
  std::optional<Text> note{};
  std::optional<std::string> pull_request{};
  bool operator==(const LandingMoved&) const = default;
};

struct WorkDiscarded {
  Repository repository;
  std::string branch;
  std::string commit;
  std::optional<AgentId> agent{};
  bool operator==(const WorkDiscarded&) const = default;
};

}  // namespace meshledger
