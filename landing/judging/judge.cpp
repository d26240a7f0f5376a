#include "landing/judging/judge.hpp"

#include <array>

#include <fmt/ranges.h>

#include "approvals/gate/change.hpp"
#include "landing/codes.hpp"
#include "landing/judging/testing.hpp"
#include "landing/judging/votes.hpp"
#include "landing/judging/wanted.hpp"
#include "landing/land_command.hpp"
#include "landing/remote/pull_request.hpp"
#include "landing/remote/remote.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::landing {
namespace {

Stop check_terms(Context& context) {
  const auto& terms = context.terms;
  if (context.target.branch != terms.target) {
    return context.refusal(refuse(Refusal::wrong_status,
                                  "the project's target is now {}. Land it again.",
                                  context.target.branch));
  }
  if (!context.policy && context.landing.is_by_agent()) {
    return context.refusal(
        refuse(codes::no_policy,
               "{} has no .meshledger/policy.yaml, so only a caller without a token may "
               "land on it. Ask the user to run `meshledger {}`.",
               terms.target, land_command(terms)));
  }
  // Later steps have a commit, and their votes are not thrown away for a failure that may pass.
  if (terms.opens_pull_request && !context.state.result)
    require_github(terms.directory, context.worker_settings.environment, terms.target);
  if (!terms.pushes) return std::nullopt;
  const Remote remote{terms.directory, context.worker_settings.environment, terms.target};
  const auto reason = remote.check_pushable(context.target.tip);
  return reason ? std::optional{context.refusal(*reason)} : std::nullopt;
}

/// Under a policy that takes only the very commits that were approved, a merge keeps those.
settings::Strategy strategy_for(const Context& context) {
  const bool must_keep_commits = context.policy && context.policy->takes_only_approved_commits();
  return context.project.strategy.value_or(must_keep_commits ? settings::Strategy::merge
                                                             : settings::Strategy::squash);
}

Step send_back(const Context& context, const Conflict& conflict) {
  const auto files = as_utf8(fmt::to_string(fmt::join(conflict.files, ", ")));
  return context.send_back(
      refuse(codes::conflict, "it conflicts with {}{}, in {}.", context.terms.target,
             conflict.other == context.target.tip ? "" : " or the run's other tasks",
             cut(files, limits::remark_bytes)),
      {.cause = RevisionCause::conflict,
       .instruction =
           "That has been merged into your worktree. Resolve the conflicts in those files, "
           "so that what each side meant is kept. You need not run git.",
       .author = conflict.author,
       .merge = conflict.other});
}

Stop write_commit(Context& context) {
  auto& state = context.state;
  const auto& tip = context.target.tip;
  const CandidateBuilder builder{
      .writer = context.writer,
      .terms = context.terms,
      .authors = state.authors,
      .strategy = strategy_for(context),
      .signs_off = context.project.signs_off || context.writer.is_set("format.signOff")};
  // Under `merge` it is the source that gets approved, so that must stay the same.
  const bool is_merge = builder.strategy == settings::Strategy::merge;
  const auto source = is_merge && state.change && state.change->commit != state.result
                          ? state.change->commit
                          : builder.source_for(tip);
  if (const auto* conflict = std::get_if<Conflict>(&source)) return send_back(context, *conflict);
  const auto built =
      builder.build(mesh::History{context.log.read()}, tip, std::get<git::CommitId>(source));
  if (const auto* conflict = std::get_if<Conflict>(&built)) return send_back(context, *conflict);
  const auto* candidate = std::get_if<Candidate>(&built);
  if (candidate == nullptr) {
    return context.refusal(
        refuse(codes::nothing_to_land, "{} has all of it already.", context.terms.target));
  }
  state.onto = tip;
  state.result = candidate->result;
  state.change =
      approvals::change_of(context.commits, is_merge ? candidate->source : candidate->result, tip);
  return std::nullopt;
}

/// The commit of an earlier step stands, with its tests, for as long as the tip does.
Stop prepare(Context& context) {
  auto& state = context.state;
  if (state.onto != context.target.tip || !state.result || !context.commits.has(*state.result)) {
    state.tests.reset();
    if (auto stop = write_commit(context)) return stop;
  }
  if (context.policy)
    context.policy->apply_to(context.change(), context.commits, context.target.tip);
  context.flagged = workers::flagged_files(context.commits, context.target.tip, context.result(),
                                           context.target.project);
  return std::nullopt;
}

/// With a mistake in either file, nothing more could land, not even its correction.
Stop read_new_settings(Context& context) {
  if (std::ranges::count(context.flagged, workers::FlaggedFile::Kind::project,
                         &workers::FlaggedFile::kind) == 0)
    return std::nullopt;
  try {
    workers::project_at(context.writer.git(), context.result(), "the change");
    // A target's first policy must be sound too.
    TargetPolicy::at(context.commits, context.result(), "the change");
    if (context.policy) context.policy->add_version_at(context.commits, context.result());
    return std::nullopt;
  } catch (const std::invalid_argument& fault) {
    return context.refusal_to_mend(refuse(codes::broken_settings, "{}", fault.what()),
                                   context.last_author());
  }
}

/// Nobody is asked about untested work. But the tip may move while they think, so work that has
/// passed on its own is not tested again until they have answered.
Stop test_unless_passed_alone(Context& context) {
  return context.tests_so_far() ? std::nullopt : test_result(context);
}

Stop ask_gate(Context& context) {
  const auto& policy = context.policy;
  const auto lack =
      policy ? policy->check(context.commits, context.log, context.worker_settings.environment,
                             context.target.tip, context.result())
             : std::nullopt;
  if (!lack) return std::nullopt;
  return context.refusal(
      refuse(Refusal::unapproved, "the gate refuses it: {}. {}", lack->reason, lack->remedy));
}

}  // namespace

Step judge(Context context) {
  constexpr std::array checks{check_terms,   check_latest,      check_not_declined,
                              hear_people,   hear_reviewers,    check_extent,
                              prepare,       read_new_settings, test_unless_passed_alone,
                              ask_reviewers, ask_people,        test_result,
                              check_flags,   ask_gate};
  for (const auto check : checks) {
    if (auto stop = check(context)) return *std::move(stop);
  }
  auto& intent = context.state;
  intent.stage = LandingStage::moving;
  if (!context.policy && !context.target.has_tests()) intent.code = codes::unchecked.name;
  if (!context.flagged.empty()) intent.note = Text::salted(workers::describe(context.flagged));
  return {.move = intent};
}

}  // namespace meshledger::landing
