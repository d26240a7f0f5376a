#include "cli/approvals/change_report.hpp"

#include "approvals/gate/change.hpp"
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
namespace {

std::string describe_test_run(const Style& style, const TestsRan& run) {
  return fitted(style, fmt::format("Tests: {}\n", describe(run)));
}

std::string describe_untested(const Style& style, const std::optional<approvals::Rejection>& lack) {
  if (!lack) return "";
  return fitted(style,
                printable(fmt::format("The tests have NOT passed: {}.", lack->reason)) + '\n');
}

}  // namespace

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
    const auto tip = target->tip_for(commits, change_.commit);
    merged_tree_ = commits.merge_of(tip, change_.commit);
    project_ = workers::project_at(commits.objects().git(), tip, target->branch);
    if (const auto file = commits.file_at(tip, approvals::ApprovalPolicy::path))
      policy_ = approvals::ApprovalPolicy::parse(*file).for_files(
          approvals::files_of(change_, commits, tip));
  } catch (const std::invalid_argument& fault) {
    warnings_ += printable_lines(
        fmt::format("The target's policy or project's file cannot be used: {}", fault.what()));
  }
}

std::string ChangeReport::text(const Style& style, const eventlog::Snapshot& log,
                               const std::optional<PublicKey>& own_key) const {
  const mesh::History history{log};
  const approvals::LogEvidenceSource source{log};
  const auto landing = mesh::landing_awaiting(history, terms_.council);
  const auto tested =
      landing ? projections::assessment_of(history, landing->state).tests : std::nullopt;
  const auto [runs, rejection] =
      judge_tests_on(tested ? tested->tree : change_.tree, source, own_key);
  std::string text;
  for (const auto& run : runs) {
    text += describe_test_run(style, run);
    if (!run.has_passed())
      text += describe_failures(style, history.fact<TestsRan>(run.position, Reading::with_text));
  }
  const bool has_tests = project_ ? !project_->tests.empty() : policy_ && !policy_->tests.empty();
  text += landing && !landing->state.tests && has_tests
              ? "The change as merged onto its target is tested after the vote, before it lands.\n"
              : describe_untested(style, rejection);
  return text + reviews_and_warnings(style, source);
}

std::string ChangeReport::text(const Style& style,
                               const approvals::EvidenceSource& published) const {
  auto verdict = judge_tests_on(change_.tree, published, std::nullopt);
  std::string text;
  // A landing tests what the target would become.
  if (verdict.runs.empty() && merged_tree_) {
    verdict = judge_tests_on(*merged_tree_, published, std::nullopt);
    if (!verdict.runs.empty()) text = "The change was tested as merged onto its target.\n";
  }
  for (const auto& run : verdict.runs) text += describe_test_run(style, run);
  return text + describe_untested(style, verdict.rejection) +
         reviews_and_warnings(style, published);
}

approvals::TestVerdict ChangeReport::judge_tests_on(const std::string& tree,
                                                    const approvals::EvidenceSource& source,
                                                    const std::optional<PublicKey>& own_key) const {
  auto policy = policy_.value_or(approvals::ApprovalPolicy{});
  approvals::TestStandard standard{.policy = policy, .ledger = source.ledger(), .own_key = own_key};
  if (project_) {
    standard.projects = {*project_};
    policy.tests.clear();
    for (const auto& test : project_->tests) policy.tests.push_back(test.name);
  }
  return judge_tests(source.test_runs_on(tree), standard, change_.commit);
}

std::string ChangeReport::reviews_and_warnings(const Style& style,
                                               const approvals::EvidenceSource& source) const {
  std::string text;
  for (const auto& review : source.reviews_on(change_.patch))
    text +=
        fitted(style, approvals::describe_review(review, std::bind_front(&Style::time, &style)));
  return warnings_.empty() ? text : fmt::format("{}\n{}\n", text, fitted(style, warnings_));
}

std::optional<std::string> ChangeReport::why_not_counted(const ApproverEnrolled& voter) const {
  return mcp::why_not_counted(policy_, terms_, voter);
}

std::optional<std::string> ChangeReport::why_not_counted(const mesh::History& history,
                                                         const ApproverEnrolled& voter) const {
  return mcp::why_not_counted(policy_, history, terms_, voter);
}

}  // namespace meshledger::cli
