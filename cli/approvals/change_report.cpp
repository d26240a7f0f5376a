#include "cli/approvals/change_report.hpp"

#include "approvals/gate/evidence_source.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "cli/daily/changes/change_text.hpp"
#include "mcp/changes/voting.hpp"
#include "mesh/landing/landing.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/queries/assessment.hpp"
#include "schema/json/test_results.hpp"
#include "workers/testing/flagged_files.hpp"
#include "workers/testing/target.hpp"

namespace meshledger::cli {

ChangeReport::ChangeReport(const Path& checkout, const Environment& environment,
                           CouncilOpened terms, Change change)
    : terms_{std::move(terms)}, change_{std::move(change)} {
  try {
    const git::Commits commits{checkout, environment};
    read_target(commits, checkout, environment);
    if (change_.base)
      warnings_ +=
          describe(workers::flagged_files(commits, *change_.base, change_.commit, project_));
  } catch (const std::runtime_error& fault) {
    warnings_ += printable_lines(fmt::format(
        "Whether the change edits tests or CI cannot be told in this clone: {}", fault.what()));
  }
}

void ChangeReport::read_target(const git::Commits& commits, const Path& checkout,
                               const Environment& environment) {
  try {
    const auto target = workers::find_target(checkout, environment);
    if (!target) return;
    project_ = target->project;
    if (const auto file = commits.file_at(target->tip, approvals::ApprovalPolicy::path))
      policy_ = approvals::ApprovalPolicy::parse(*file);
  } catch (const std::invalid_argument& fault) {
    warnings_ += printable_lines(
        fmt::format("The target's policy or project's file cannot be used: {}", fault.what()));
  }
}

std::string ChangeReport::text(const Style& style, const eventlog::Snapshot& log,
                               const std::optional<PublicKey>& own_key) const {
  auto text = describe_tests(style, log, own_key);
  for (const auto& review : approvals::LogEvidenceSource{log}.reviews_on(change_.patch))
    text +=
        fitted(style, approvals::describe_review(review, std::bind_front(&Style::time, &style)));
  return warnings_.empty() ? text : fmt::format("{}\n{}\n", text, fitted(style, warnings_));
}

std::string ChangeReport::describe_tests(const Style& style, const eventlog::Snapshot& log,
                                         const std::optional<PublicKey>& own_key) const {
  const mesh::History history{log};
  // A voter is told of all the project's tests, whichever of them the policy asks for.
  auto policy = policy_.value_or(approvals::ApprovalPolicy{});
  approvals::TestStandard standard{
      .policy = policy, .ledger = history.ledger(), .own_key = own_key};
  if (project_) {
    standard.projects = {*project_};
    policy.tests.clear();
    for (const auto& test : project_->tests) policy.tests.push_back(test.name);
  }

  const auto landing = mesh::landing_awaiting(history, terms_.council);
  const auto tested =
      landing ? projections::assessment_of(history, landing->state).tests : std::nullopt;
  const auto& tree = tested ? tested->tree : change_.tree;
  const auto [runs, rejection] =
      judge_tests(approvals::LogEvidenceSource{log}.test_runs_on(tree), standard, change_.commit);
  std::string text;
  for (const auto& run : runs) {
    text += fitted(style, fmt::format("Tests: {}\n", describe(run)));
    if (!run.has_passed())
      text += describe_failures(style, history.fact<TestsRan>(run.position, Reading::with_text));
  }
  if (landing && !landing->state.tests && !policy.tests.empty()) {
    text += "The change as merged onto its target is tested after the vote, before it lands.\n";
  } else if (rejection) {
    text += fitted(
        style, printable(fmt::format("The tests have NOT passed: {}.", rejection->reason)) + '\n');
  }
  return text;
}

std::optional<std::string> ChangeReport::why_not_counted(const mesh::History& history,
                                                         const ApproverEnrolled& voter) const {
  return mcp::why_not_counted(policy_, history, terms_, voter);
}

}  // namespace meshledger::cli
