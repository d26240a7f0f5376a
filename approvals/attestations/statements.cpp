#include "approvals/attestations/statements.hpp"

#include <algorithm>

#include "approvals/gate/change.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view approval_predicate = "urn:meshledger:attestation:approval:v1";
constexpr std::string_view test_result_predicate =
    "https://in-toto.io/attestation/test-result/v0.1";

/// An in-toto ResourceDescriptor.
JsonObject resource(std::string_view name, std::string_view algorithm, std::string_view digest) {
  return object_of({{"name", name}, {"digest", object_of({{algorithm, digest}})}});
}

JsonObject file_resource(const git::Commits& commits, const git::CommitId& commit,
                         std::string_view path) {
  return resource(path, "gitBlob",
                  commits.objects()({"rev-parse", "--verify", fmt::format("{}:{}", commit, path)}));
}

JsonObject statement(const std::vector<JsonObject>& subjects, std::string_view type,
                     JsonObject predicate) {
  return object_of({{"_type", "https://in-toto.io/Statement/v1"},
                    {"subject", subjects},
                    {"predicateType", type},
                    {"predicate", std::move(predicate)}});
}

// The approval

JsonObject attested(const ApprovalPolicy& demands) {
  std::vector<std::string> patterns;
  patterns.reserve(demands.matches.size());
  for (const auto& match : demands.matches) patterns.push_back(match.pattern);
  return object_of(
      {{"needed", demands.needed},
       {"required", std::vector<AgentId>{demands.required.begin(), demands.required.end()}},
       {"tests", demands.tests},
       {"agentReviews", demands.agent_reviews},
       {"presence", demands.needs_presence},
       {"paths", patterns}});
}

JsonObject attested(const Approval& approval) {
  JsonArray approvers;
  for (const auto& [name, ballot] : approval.approvers) {
    approvers.emplace_back(object_of({{"name", name},
                                      {"kind", ballot.is_machine ? "machine" : "person"},
                                      {"keyType", ballot.key.kind().field},
                                      {"key", ballot.key.text()},
                                      {"approvedAt", format_rfc3339(ballot.time)}}));
  }
  const auto& change = approval.change_council.change;
  return object_of({{"council", approval.change_council.council},
                    {"commit", change.commit},
                    {"base", change.base},
                    {"patch", change.patch.hex()},
                    {"fit", name_of(approval.fit)},
                    {"approvers", std::move(approvers)}});
}

JsonObject attested(const Review& review) {
  return object_of({{"council", review.council},
                    {"agent", review.reviewer},
                    {"verdict", review.approves ? "approved" : "declined"},
                    {"reviewedAt", format_rfc3339(review.time)}});
}

JsonArray all_attested(const auto& items) {
  JsonArray list;
  for (const auto& item : items) list.emplace_back(attested(item));
  return list;
}

JsonObject approval_statement(const GateDecisions& decisions, const std::string& target,
                              const git::Commits& commits, const LedgerId& ledger) {
  JsonArray changes;
  for (const auto& decision : decisions) {
    git::CommitIds ids;
    for (const auto& commit : decision.commits) ids.push_back(commit.id);
    changes.emplace_back(object_of({{"commits", ids},
                                    {"base", decision.start},
                                    {"demands", attested(decision.demands)},
                                    {"approvals", all_attested(decision.approvals)},
                                    {"agentReviews", all_attested(decision.reviews)}}));
  }
  const auto& newest = decisions.front();
  const auto policy =
      newest.policy_commit
          ? std::optional{file_resource(commits, *newest.policy_commit, ApprovalPolicy::path)}
          : std::nullopt;
  // The tree is no subject, because the same files may have another history.
  return statement({resource("commit", "gitCommit", newest.commits.front().id)}, approval_predicate,
                   object_of({{"ledger", ledger},
                              {"target", target},
                              {"policy", policy},
                              {"changes", std::move(changes)}}));
}

// The tests

/// A decision keeps only the results that the policy asks for, but a statement is of a whole run,
/// and must not hide that another test failed. A result that a different run has overruled stays
/// out.
TestsRan whole_run(const mesh::Fact<TestsRan>& deciding, const ApprovalPolicy& demands,
                   const EvidenceSource& evidence_source) {
  const auto runs = evidence_source.test_runs_on(deciding.tree);
  const auto found = std::ranges::find(runs, deciding.position, &mesh::Fact<TestsRan>::position);
  TestsRan run = found == runs.end() ? deciding : *found;
  std::erase_if(run.results, [&](const TestResult& result) {
    return std::ranges::count(demands.tests, result.name) > 0 &&
           std::ranges::count(deciding.results, result.name, &TestResult::name) == 0;
  });
  return run;
}

/// Whether each of the run's commands is as the commit's project's file gives it.
bool is_configured_at(const TestsRan& run, const git::Commits& commits,
                      const git::CommitId& commit) {
  const auto project = project_at(commits, commit);
  return project && std::ranges::all_of(run.results, [&](const TestResult& result) {
           return std::ranges::any_of(project->tests, [&](const settings::ProjectCommand& test) {
             return test.name == result.name && project->digest_of(test) == result.command;
           });
         });
}

JsonObject command_resource(const TestResult& result, const TestsRan& run) {
  return object_of({{"annotations", object_of({{"run", run.id},
                                               {"sandbox", run.sandbox != Sandbox::off},
                                               {"network", result.has_network},
                                               {"tries", result.tries}})}},
                   resource(result.name, "sha256", result.command.hex()));
}

JsonObject test_statement(const TestsRan& run, const GateDecision& decision,
                          const git::Commits& commits) {
  const auto& commit = decision.commits.front();
  JsonArray configuration;
  for (const auto& source : {decision.start.value_or(commit.id), commit.id}) {
    if (configuration.empty() && !run.results.empty() && is_configured_at(run, commits, source))
      configuration.emplace_back(file_resource(commits, source, settings::Project::path));
  }
  auto results = run.results;
  if (run.setup && !run.setup->has_passed()) results.push_back(*run.setup);

  std::vector<std::string> passed;
  std::vector<std::string> warned;
  std::vector<std::string> failed;
  for (const auto& result : results) {
    configuration.emplace_back(command_resource(result, run));
    auto& if_passed = result.is_flaky() ? warned : passed;
    (result.has_passed() ? if_passed : failed).push_back(result.name);
  }
  const auto* if_none_failed = warned.empty() ? "PASSED" : "WARNED";
  return statement(
      {resource("commit", "gitCommit", commit.id), resource("tree", "gitTree", commit.tree)},
      test_result_predicate,
      object_of({{"result", failed.empty() ? if_none_failed : "FAILED"},
                 {"configuration", std::move(configuration)},
                 {"passedTests", passed},
                 {"warnedTests", warned},
                 {"failedTests", failed}}));
}

}  // namespace

std::vector<JsonObject> statements_of(const GateDecisions& decisions, const std::string& target,
                                      const git::Commits& commits,
                                      const EvidenceSource& evidence_source) {
  std::vector<JsonObject> statements;
  if (are_approved(decisions))
    statements.push_back(approval_statement(decisions, target, commits, evidence_source.ledger()));
  const auto& newest = decisions.front();
  for (const auto& run : newest.tests) {
    statements.push_back(
        test_statement(whole_run(run, newest.demands, evidence_source), newest, commits));
  }
  return statements;
}

}  // namespace meshledger::approvals
