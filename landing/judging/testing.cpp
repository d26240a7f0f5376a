#include "landing/judging/testing.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "landing/codes.hpp"
#include "landing/judging/message.hpp"
#include "landing/land_command.hpp"
#include "mesh/testing/rules.hpp"
#include "schema/json/test_results.hpp"
#include "workers/supervision/revision.hpp"
#include "workers/testing/tester.hpp"

namespace meshledger::landing {
namespace {

/// The run is given up if the landing is withdrawn.
TestsRan run_tests(const Context& context, const git::CommitId& commit, TestPurpose purpose) {
  const auto is_withdrawn = [&context] {
    return !mesh::Landing::known(mesh::History{context.log.read()}, context.terms.landing).is_due();
  };
  return workers::Tester{context.log, context.terms.directory, context.worker_settings.environment,
                         context.project}
      .run({.commit = commit, .purpose = purpose, .agent = context.last_author()},
           {.is_stopped = is_withdrawn});
}

/// The tip has mostly been tested already, by the landing that made it.
TestsRan run_on_tip(const Context& context) {
  const auto& tip = context.target.tip;
  const auto key = mesh::keys::tests_on(context.writer.tree_of(tip));
  if (auto earlier = mesh::History{context.log.read()}.last(key)) return *std::move(earlier);
  return run_tests(context, tip, TestPurpose::base);
}

bool has_been_seen(const Context& context) {
  if (context.terms.accepts_flagged || (context.policy && context.policy->needs_person()) ||
      context.reviews_so_far() > 0)
    return true;
  // People have seen what they wrote themselves.
  const auto& commit = context.terms.commit;
  return commit && !context.landing.is_by_agent() &&
         std::ranges::none_of(context.writer.commits_between(context.target.tip, *commit),
                              is_agents);
}

std::optional<std::string> objection_to_flags(const Context& context) {
  using Kind = workers::FlaggedFile::Kind;
  const bool has_tests = context.target.has_tests();
  git::Git::Words tests;
  for (const auto& [path, kind, edit] : context.flagged) {
    if (kind == Kind::ci || kind == Kind::project || (has_tests && kind != Kind::test))
      return "it changes how the project is checked";
    tests.push_back(path);
  }
  if (!has_tests) return std::nullopt;
  const auto& writer = context.writer;
  const auto tree = writer.with_paths_from(context.target.tip, tests, context.result());
  const auto run = run_tests(
      context, writer.scratch_commit(tree, {context.result()}, "Restore the tests", system_time()),
      TestPurpose::restored);
  if (run.has_passed()) return std::nullopt;
  return fmt::format("it passes only because it changes the tests. As they were, {}",
                     describe(run));
}

}  // namespace

Stop test_result(Context& context) {
  if (!context.target.has_tests() || context.state.tests) return std::nullopt;
  const auto run = run_tests(context, context.result(), TestPurpose::landing);
  context.state.tests = run.id;
  if (run.has_passed()) return std::nullopt;
  if (!run.is_set_up()) {
    auto step = context.refusal(refuse(codes::cannot_judge, "the tests could not be run, as {}",
                                       workers::failures_in(run)));
    step.move.stage = LandingStage::unjudged;
    return step;
  }
  const auto inherited = workers::inherited_failures_of(run, run_on_tip(context));
  return context.send_back(
      refuse(Refusal::tests_failed, "merged onto {}, it does not pass the tests.\n{}{}",
             context.terms.target, workers::failures_in(run),
             inherited ? fmt::format("Note that {}.", *inherited) : ""),
      {.cause = RevisionCause::tests_failed,
       .instruction = fmt::format("Your worktree now has that merge. {}", workers::advice_on_tests),
       .author = context.last_author(),
       .merge = context.whole_for_author().value_or(context.target.tip)});
}

Stop check_flags(Context& context) {
  if (context.flagged.empty() || has_been_seen(context)) return std::nullopt;
  const auto objection = objection_to_flags(context);
  if (!objection) return std::nullopt;
  return context.refusal(refuse(
      codes::flagged,
      "nobody has reviewed it, and {}.\n{}Read it with `git diff {} {}`. If it is right, run "
      "`meshledger {} --accept-flagged`.",
      *objection, workers::describe(context.flagged), approvals::short_commit(context.target.tip),
      approvals::short_commit(context.result()), land_command(context.terms)));
}

}  // namespace meshledger::landing
