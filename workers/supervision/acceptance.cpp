#include "workers/supervision/acceptance.hpp"

#include "mesh/attempts/rules.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/errors.hpp"
#include "schema/json/test_results.hpp"
#include "workers/dispatch/dispatcher.hpp"
#include "workers/dispatch/wait_mark.hpp"
#include "workers/supervision/revision.hpp"
#include "workers/worktrees/local_files.hpp"

namespace meshledger::workers {
namespace {

/// A reader changes nothing, and a discussion's turn is no work.
bool is_work_to_accept(const Assignment& assignment) {
  return assignment.agent.access != FileAccess::read && !assignment.attempt.turn;
}

/// The author shares the fate of a reviewer that a budget stopped, so that both can be resumed.
std::optional<Stop> budget_stop_in(const mesh::History& history,
                                   const std::vector<mesh::Opinion>& opinions) {
  for (const auto& opinion : opinions) {
    if (!mesh::is_stopped_by_budget(history, opinion.reviewer)) continue;
    const auto ending = mesh::last_ending_of(history, opinion.reviewer, Reading::with_text);
    return Stop{.reason = StoppedReason::budget_exhausted,
                .message = std::string{ending && ending->error ? ending->error->content() : ""}};
  }
  return std::nullopt;
}

}  // namespace

const settings::Project& Acceptance::project() {
  if (project_) return *project_;
  const auto target = find_target(Worktree::path_of(log_.folder(), assignment_.agent.agent),
                                  worker_settings_.environment);
  return project_.emplace(target && target->project ? *target->project : settings::Project{});
}

Tester Acceptance::tester() {
  return {log_, Worktree::path_of(log_.folder(), assignment_.agent.agent),
          worker_settings_.environment, project()};
}

Tester::Observer Acceptance::observer() const {
  return {.is_stopped = [this] {
    excuse_silence();
    watch_.wait(Instant::clock::now());
    return watch_.stop().has_value();
  }};
}

void Acceptance::excuse_silence() const {
  watch_.note_activity();
  mark_wait(assignment_.folder, system_time() + (2 * limits::wait_tick));
}

void Acceptance::prepare(const Worktree& worktree) {
  if (!is_work_to_accept(assignment_)) return;
  if (!project().tests.empty()) tester().require_sandbox();
  const auto& revision = assignment_.revision;
  const bool is_set_up = revision && mesh::is_automatic(revision->cause) && !revision->merge;
  if (!project().setup || is_set_up) return;

  report_("running the project's setup");
  std::optional<TestResult> setup;
  LocalFiles{worktree.checkout()}.keep_apart(
      [&] { setup = tester().set_up_worktree(worktree.checkout().top(), observer()); });
  // In a revision the fault may be the worker's own, or a conflict's, and so be what it is to mend.
  if (setup && !setup->has_passed() && !revision)
    throw std::runtime_error{"the worker was not started, as the project's " + failure_in(*setup)};
}

void Acceptance::judge(Verdict& verdict, const StartReview& start_review) {
  const auto is_done = [&verdict] {
    return verdict.ending.status == AgentStatus::complete &&
           (!verdict.report || verdict.report->status == ReportedStatus::achieved);
  };
  if (!is_work_to_accept(assignment_) || !is_done()) return;
  auto kind = FailureKind::tests_failed;
  try {
    if (project().tests.empty() && !assignment_.agent.review) return;
    const auto work = verdict.ending.worktree;
    if (!work || work->has_uncommitted_changes)
      throw std::runtime_error{"not all of it is in a commit"};
    if (!project().tests.empty()) test(*work, verdict);
    kind = FailureKind::review_failed;
    if (is_done() && assignment_.agent.review && work->changed_count > 0)
      review(*work, verdict, start_review);
  } catch (const NewerLedger&) {
    throw;
  } catch (const std::exception& failure) {
    fail(verdict, kind, fmt::format("its work could not be checked: {}", failure.what()));
    if (const auto& stop = watch_.stop()) {
      verdict.ending.failure.reset();
      verdict.overrule(*stop);
    }
  }
}

void Acceptance::test(const WorktreeState& work, Verdict& verdict) {
  report_("running the project's tests on the worker's commit");
  const auto run = tester().run(
      {.commit = work.commit, .purpose = TestPurpose::attempt, .agent = assignment_.agent.agent},
      observer());
  verdict.ending.tests = run.id;
  if (run.has_passed()) return;

  auto reason = describe(run);
  auto note = "meshledger ran the project's tests on your commit, and they do not pass.\n" +
              failures_in(run);
  std::size_t most = project().max_revisions;
  const auto base = run_on_base(work);
  verdict.ending.base_tests = base.id;
  if (const auto remark = inherited_failures_of(run, base)) {
    verdict.warn("FAILS_ON_BASE", *remark);
    reason += "; " + *remark;
    note += fmt::format(
        "Note that {}. If mending that is no part of your task, say so in your result.\n", *remark);
    most = std::min<std::size_t>(most, 1);
  }
  fail(verdict, FailureKind::tests_failed, reason);
  send_back(verdict, RevisionCause::tests_failed, note.append(advice_on_tests), most);
}

TestsRan Acceptance::run_on_base(const WorktreeState& work) {
  const auto& agent = assignment_.agent.agent;
  const auto is_on_base = [&](const TestsRan& run) { return run.commit == work.base; };
  if (auto earlier = mesh::History{log_.read()}.last_that(mesh::keys::tests_of(agent), is_on_base))
    return *std::move(earlier);
  report_("running them on the base, to see whether they failed already");
  return tester().run({.commit = work.base, .purpose = TestPurpose::base, .agent = agent},
                      observer());
}

void Acceptance::review(const WorktreeState& work, Verdict& verdict,
                        const StartReview& start_review) {
  const auto fleet = start_review(assignment_.agent, work, verdict.ending.tests);
  verdict.ending.review = fleet;
  await(fleet);

  const auto snapshot = log_.read();
  const mesh::History history{snapshot};
  const auto opinions = mesh::opinions_in(history, fleet, Reading::with_text);
  if (const auto findings = findings_in(opinions); !findings.empty()) {
    fail(verdict, FailureKind::review_declined, "its change was declined.\n" + findings);
    send_back(verdict, RevisionCause::review_declined,
              fmt::format("Your change was reviewed.\n{}{}", findings, advice_on_findings),
              project().max_revisions);
  } else if (const auto stop = budget_stop_in(history, opinions)) {
    verdict.overrule(*stop);
  } else if (const auto silence = silence_in(history, opinions)) {
    fail(verdict, FailureKind::review_failed, *silence);
  }
}

void Acceptance::await(const FleetId& review) const {
  const Dispatcher dispatcher{log_, worker_settings_.program, report_};
  const eventlog::Follower follower{log_};
  while (!watch_.stop()) {
    follower.clear();
    dispatcher.advance();
    if (mesh::status_of(mesh::History{log_.read()}, review) != FleetStatus::running) return;
    excuse_silence();
    watch_.wait(Instant::clock::now() + limits::wait_tick, follower.descriptor());
  }
  log_.transact([&](eventlog::Batch& batch) {
    mesh::record(batch,
                 mesh::StopAgents{mesh::members_besides(mesh::History{batch}, review, everyone())});
  });
  throw std::runtime_error{"it was stopped"};
}

void Acceptance::fail(Verdict& verdict, FailureKind kind, const std::string& reason) const {
  auto& ending = verdict.ending;
  const auto kept =
      ending.worktree ? fmt::format("\nThe branch {} is kept.", ending.worktree->branch) : "";
  ending.status = AgentStatus::failed;
  ending.failure = kind;
  ending.error =
      Verdict::failure(assignment_, fmt::format("{}: {}{}", name_of(kind), trimmed(reason), kept))
          .ending.error;
  verdict.report.reset();
  verdict.fault = kind;
}

void Acceptance::send_back(Verdict& verdict, RevisionCause cause, std::string note,
                           std::size_t most) const {
  const auto& agent = assignment_.agent.agent;
  if (mesh::automatic_revisions_of(mesh::History{log_.read()}, agent) >= most) return;
  verdict.revision = {.agent = agent, .cause = cause, .note = Text::salted(std::move(note))};
}

}  // namespace meshledger::workers
