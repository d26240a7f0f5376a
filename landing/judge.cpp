#include "landing/judge.hpp"

#include <fmt/ranges.h>

#include "approvals/gate/change.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "landing/authors.hpp"
#include "landing/codes.hpp"
#include "landing/flags.hpp"
#include "landing/message.hpp"
#include "landing/moves.hpp"
#include "landing/remote.hpp"
#include "landing/request.hpp"
#include "landing/review.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/json/test_results.hpp"
#include "workers/supervision/revision.hpp"

namespace meshledger::landing {
namespace {

template <class T>
const T& prepared(const std::optional<T>& part) {
  if (!part) throw std::logic_error{"the landing's commit has not been prepared"};
  return *part;
}

std::string way_out_of(const LandingQueued& terms, const std::optional<AgentId>& author) {
  if (!author) return fmt::format("Mend that on top of {}, and land it again", terms.target);
  return fmt::format(
      "Send it back with `meshledger revise {} TEXT` and land it again, or drop it with "
      "`meshledger "
      "discard {}`",
      short_form(author->str()), name_of_source(terms));
}

}  // namespace

Judge::Judge(eventlog::Log& log, const workers::WorkerSettings& worker_settings,
             const mesh::Landing& landing, std::vector<Contribution> authors)
    : log_{log},
      worker_settings_{worker_settings},
      landing_{landing},
      writer_{terms().directory, worker_settings.environment},
      commits_{terms().directory, worker_settings.environment},
      target_{workers::target_of(terms().directory, worker_settings.environment)},
      project_{target_.project.value_or(settings::Project{})},
      policy_{TargetPolicy::at(commits_, target_.tip, log, worker_settings.environment)},
      // Evidence is of commits, so other commits start with none.
      state_{authors == landing.state.authors
                 ? landing.move(LandingStage::queued)
                 : LandingMoved{.landing = landing.id(), .authors = std::move(authors)}} {}

Step Judge::next_step() {
  for (const auto check :
       {&Judge::check_caller, &Judge::hear_people, &Judge::hear_reviewers, &Judge::check_base}) {
    if (auto stop = (this->*check)()) return *std::move(stop);
  }
  if (auto stop = prepare()) return *std::move(stop);
  // Nobody is asked about untested work. But the tip may move while they think, so work that has
  // passed on its own is not tested again until they have answered.
  if (auto stop = tests_so_far() ? std::nullopt : test()) return *std::move(stop);
  for (const auto ask : {&Judge::ask_reviewers, &Judge::ask_people, &Judge::test}) {
    if (auto stop = (this->*ask)()) return *std::move(stop);
  }
  for (const auto check : {&Judge::check_flags, &Judge::ask_gate}) {
    if (auto stop = (this->*check)()) return *std::move(stop);
  }
  state_.stage = LandingStage::moving;
  if (!policy_ && !target_.has_tests()) state_.code = codes::unchecked.name;
  if (!flagged_.empty()) state_.note = Text::salted(workers::describe(flagged_));
  return {.move = state_};
}

Judge::Stop Judge::check_caller() const {
  if (target_.branch != terms().target) {
    return refusal(refuse(Refusal::wrong_status, "the project's target is now {}; land again",
                          target_.branch));
  }
  if (!policy_ && landing_.is_by_agent()) {
    return refusal(refuse(codes::no_policy,
                          "{} has no .meshledger/policy.yaml, so only a caller without a token may "
                          "land on it. Ask the user to run `meshledger land {}`",
                          terms().target, name_of_source(terms())));
  }
  if (!terms().pushes) return std::nullopt;
  const auto reason =
      Remote{terms().directory, worker_settings_.environment, terms().target}.check_pushable(
          target_.tip);
  return reason ? std::optional{refusal(*reason)} : std::nullopt;
}

Judge::Stop Judge::hear_people() const {
  if (!state_.council) return std::nullopt;
  const auto& council = *state_.council;
  const auto resolved = mesh::History{log_.read()}.last(mesh::keys::resolution(council));
  if (resolved && resolved->status == CouncilStatus::ratified) return std::nullopt;
  if (const auto ballot =
          mesh::objection_in(mesh::History{log_.read()}, council, Reading::with_text)) {
    const auto reason = refuse(codes::declined, "{} declined it:\n{}", ballot->vote.voter,
                               printable_lines(ballot->note.value_or(Text{}).content(), "| "));
    return send_back(RevisionCause::approval_declined, reason, "Change your work as that asks.",
                     last_author(), whole_for_author());
  }
  if (!resolved) return std::nullopt;
  return refusal(refuse(codes::declined, "council {} {} it. {}", short_form(council.str()),
                        name_of(resolved->status), way_out_of(terms(), last_author())));
}

Judge::Stop Judge::hear_reviewers() const {
  if (!state_.review) return std::nullopt;
  const auto opinions =
      mesh::opinions_in(mesh::History{log_.read()}, *state_.review, Reading::with_text);
  if (const auto findings = workers::findings_in(opinions); !findings.empty()) {
    return send_back(RevisionCause::review_declined, refuse(codes::review_declined, "{}", findings),
                     std::string{workers::advice_on_findings}, last_author(), whole_for_author());
  }
  const auto silence = workers::silence_in(mesh::History{log_.read()}, opinions);
  if (!silence) return std::nullopt;
  return refusal(refuse(codes::review_failed, "{}\nLand again to start another", *silence));
}

/// A worker that began on the user's own unfinished branch would take that along unasked.
Judge::Stop Judge::check_base() const {
  for (const auto& author : state_.authors) {
    const auto base = first_base_of(mesh::History{log_.read()}, author.agent);
    if (!base || base == target_.tip ||
        std::ranges::all_of(writer_.commits_between(target_.tip, *base),
                            [](const auto& commit) { return agent_behind(commit).has_value(); }) ||
        writer_.merge(target_.tip, *base).tree == writer_.tree_of(target_.tip))
      continue;
    return refusal(refuse(codes::unlanded_base,
                          "agent {} began from commits that are no agent's and that {} lacks. If "
                          "they are ready, land "
                          "them first with `meshledger land {}`",
                          short_form(author.agent.str()), terms().target,
                          approvals::short_commit(*base)));
  }
  return std::nullopt;
}

Judge::Stop Judge::prepare() {
  if (state_.onto != target_.tip || !state_.result || !commits_.has(*state_.result)) {
    const CandidateBuilder builder{
        .writer = writer_,
        .terms = landing_.terms,
        .authors = state_.authors,
        .strategy = strategy(),
        .signs_off = project_.signs_off || writer_.is_set("format.signOff")};
    // Under `merge` it is the source that gets approved, so that must stay the same.
    const bool is_merge = strategy() == settings::Strategy::merge;
    const auto source = is_merge && state_.change && state_.change->commit != state_.result
                            ? state_.change->commit
                            : builder.source_for(target_.tip);
    if (const auto* conflict = std::get_if<Conflict>(&source)) return send_back(*conflict);
    const auto built =
        builder.build(mesh::History{log_.read()}, target_.tip, std::get<git::CommitId>(source));
    if (const auto* conflict = std::get_if<Conflict>(&built)) return send_back(*conflict);
    const auto* candidate = std::get_if<Candidate>(&built);
    if (candidate == nullptr)
      return refusal(refuse(codes::nothing_to_land, "{} has all of it already", terms().target));

    state_.onto = target_.tip;
    state_.result = candidate->result;
    state_.change = approvals::change_of(commits_, is_merge ? candidate->source : candidate->result,
                                         target_.tip);
    state_.tests.reset();
  }
  flagged_ = workers::flagged_files(commits_, target_.tip, result(), target_.project);
  return std::nullopt;
}

Judge::Stop Judge::test() {
  const auto runner = tester();
  if (!runner || state_.tests) return std::nullopt;
  const auto run = runner->run(
      {.commit = result(), .purpose = TestPurpose::landing, .agent = last_author()}, observer());
  state_.tests = run.id;
  if (run.has_passed()) return std::nullopt;
  if (!run.is_set_up()) {
    auto step = refusal(refuse(codes::cannot_judge, "the tests could not be run, as {}",
                               workers::failures_in(run)));
    step.move.stage = LandingStage::unjudged;
    return step;
  }
  return send_back(RevisionCause::tests_failed,
                   refuse(Refusal::tests_failed, "merged onto {}, it does not pass the tests.\n{}",
                          terms().target, workers::failures_in(run)),
                   "Your worktree now has that merge. " + std::string{workers::advice_on_tests},
                   last_author(), whole_for_author().value_or(target_.tip));
}

Judge::Stop Judge::ask_reviewers() {
  const auto needed = policy_ ? policy_->terms().agent_reviews : 0;
  const auto had = reviews_so_far();
  if (had >= needed) return std::nullopt;
  const auto author = last_author();
  const auto runtimes = reviewers_for(mesh::History{log_.read()}, author, needed - had,
                                      worker_settings_.default_runtime);
  state_.review = start_review(log_, worker_settings_,
                               {.repository = terms().repository,
                                .directory = terms().directory,
                                .change = change(),
                                .request = request(),
                                .tests = tests_so_far(),
                                .flagged = flagged_,
                                .runtimes = runtimes,
                                .author = author});
  state_.stage = LandingStage::awaiting_review;
  return Step{.move = state_};
}

Judge::Stop Judge::ask_people() {
  const auto earlier = state_.council
                           ? mesh::History{log_.read()}.last(mesh::keys::council(*state_.council))
                           : std::nullopt;
  const auto lack = policy_ ? policy_->check_approval(commits_, log_.read(), target_.tip, result())
                            : std::nullopt;
  if (!policy_ || !lack) {
    // It is the gate that has found the approval, which may be another council's.
    const bool is_ours = earlier && earlier->change && earlier->change->patch == change().patch &&
                         mesh::History{log_.read()}.has(mesh::keys::resolution(earlier->council));
    if (!is_ours) state_.council.reset();
    return std::nullopt;
  }
  state_.stage = LandingStage::awaiting_approval;
  if (earlier && earlier->change == change()) {
    if (!mesh::History{log_.read()}.has(mesh::keys::resolution(earlier->council)))
      return Step{.move = state_};
    return refusal(refuse(Refusal::unapproved, "the gate does not accept its approval: {}. {}",
                          lack->reason, lack->remedy));
  }
  if (earlier) {
    state_.note = Text::salted(
        fmt::format("{} has moved since the last vote, which does not cover the new commit: {}.",
                    terms().target, lack->reason));
  }
  const auto council = proposal();
  state_.council = council.council;
  return Step{.move = state_, .council = council};
}

mesh::OpenCouncil Judge::proposal() const {
  const auto subject = commits_.commit(result()).subject;
  const auto text = request();
  const auto snapshot = log_.read();
  const mesh::History history{snapshot};
  const auto tests = tests_so_far();
  const auto payload = fmt::format(
      "Land {} on {}. The request was:\n{}\n\n{}\n{}", approvals::describe(change()),
      terms().target, start_of(text, limits::payload_bytes / 2),
      tests ? fmt::format("Tests: {}.", describe(history.known(mesh::keys::test_run(*tests))))
            : "No tests were run.",
      workers::describe(flagged_));
  const auto author = last_author();
  mesh::OpenCouncil council{
      .council = MessageId::fresh(),
      .fleet = (author ? mesh::fleet_of(history, *author) : std::nullopt)
                   .value_or(FleetId{landing_.id().str()}),
      .proposer = author.value_or(Actor::the_operator().id),
      .subject = Text::salted(subject),
      .payload = Text::salted(start_of(trimmed(payload), limits::payload_bytes)),
      .repository = terms().repository,
      .change = change()};
  if (policy_) policy_->seat(council, history);
  return council;
}

Judge::Stop Judge::check_flags() const {
  if (flagged_.empty() || terms().accepts_flagged || (policy_ && policy_->terms().needed > 0) ||
      reviews_so_far() > 0)
    return std::nullopt;
  const bool is_agents =
      !state_.authors.empty() || landing_.is_by_agent() ||
      std::ranges::any_of(writer_.commits_between(target_.tip, terms().commit.value_or("")),
                          [](const auto& commit) { return agent_behind(commit).has_value(); });
  const UnseenFlags flags{.files = flagged_, .onto = target_.tip, .result = result()};
  const auto objection =
      is_agents ? flags.objection(writer_, tester(), observer(), last_author()) : std::nullopt;
  if (!objection) return std::nullopt;
  return refusal(refuse(
      codes::flagged,
      "nobody has reviewed it, and {}.\n{}Read it with `git diff {} {}`. If it is right, run "
      "`meshledger land {} --accept-flagged`",
      *objection, workers::describe(flagged_), approvals::short_commit(target_.tip),
      approvals::short_commit(result()), name_of_source(terms())));
}

Judge::Stop Judge::ask_gate() const {
  // The first run of the tests makes the key that the gate is to trust.
  const auto policy =
      policy_ ? TargetPolicy::at(commits_, target_.tip, log_, worker_settings_.environment)
              : std::nullopt;
  const auto lack =
      policy ? policy->check(commits_, log_.read(), target_.tip, result()) : std::nullopt;
  if (!lack) return std::nullopt;
  return refusal(
      refuse(Refusal::unapproved, "the gate refuses it: {}. {}", lack->reason, lack->remedy));
}

Step Judge::refusal(const Refusal& reason) const { return {.move = refused(state_, reason)}; }

Step Judge::send_back(RevisionCause cause, const Refusal& reason, const std::string& instruction,
                      const std::optional<AgentId>& author,
                      const std::optional<git::CommitId>& merge) const {
  const auto why = trimmed(reason.message);
  if (!author ||
      (mesh::is_automatic(cause) &&
       mesh::automatic_revisions_of(mesh::History{log_.read()}, *author) >= project_.max_revisions))
    return refusal(refuse(reason.code, "{}\n{}", why, way_out_of(terms(), author)));
  return {
      .move = {.landing = landing_.id(),
               .stage = LandingStage::awaiting_work,
               .awaited = author->str(),
               .code = std::string{reason.code.name}},
      .revision = RevisionRequested{
          .agent = *author,
          .cause = cause,
          .note = Text::salted(fmt::format("Your change has not landed: {}\n{}", why, instruction)),
          .merge = merge}};
}

Step Judge::send_back(const Conflict& conflict) const {
  const auto files = as_utf8(fmt::to_string(fmt::join(conflict.files, ", ")));
  const auto other = conflict.other == target_.tip
                         ? terms().target
                         : terms().target + " and the work of the run's other tasks";
  return send_back(RevisionCause::conflict,
                   refuse(codes::conflict, "it conflicts with {}, in {}.", other,
                          cut(files, limits::remark_bytes)),
                   "That has been merged into your worktree. Resolve the conflict markers in those "
                   "files, so that "
                   "both sides' intent is kept. You need not run git.",
                   conflict.author, conflict.other);
}

const git::CommitId& Judge::result() const { return prepared(state_.result); }
const Change& Judge::change() const { return prepared(state_.change); }

/// Under a policy that takes only the very commits that were approved, a merge keeps those.
settings::Strategy Judge::strategy() const {
  const bool must_keep_commits =
      policy_ && policy_->needs_people() && !policy_->terms().allows_rebase_and_squash;
  return project_.strategy.value_or(must_keep_commits ? settings::Strategy::merge
                                                      : settings::Strategy::squash);
}

std::optional<workers::Tester> Judge::tester() const {
  if (!target_.has_tests()) return std::nullopt;
  return workers::Tester{log_, terms().directory, worker_settings_.environment, project_};
}

workers::Tester::Observer Judge::observer() const {
  return {.is_stopped = [&log = log_, id = landing_.id()] {
    const auto landing = mesh::Landing::load(mesh::History{log.read()}, id);
    return !landing || !landing->is_due();
  }};
}

std::optional<AgentId> Judge::last_author() const {
  return state_.authors.empty() ? std::nullopt : std::optional{state_.authors.back().agent};
}

std::optional<git::CommitId> Judge::whole_for_author() const {
  if (state_.authors.size() < 2) return std::nullopt;
  const CandidateBuilder builder{
      .writer = writer_, .terms = landing_.terms, .authors = state_.authors};
  const auto source = builder.source_for(target_.tip);
  const auto* whole = std::get_if<git::CommitId>(&source);
  return whole == nullptr || *whole == state_.authors.back().commit ? std::nullopt
                                                                    : std::optional{*whole};
}

std::optional<TestRunId> Judge::tests_so_far() const {
  if (state_.tests || state_.authors.size() != 1) return state_.tests;
  const auto ending =
      mesh::last_ending_of(mesh::History{log_.read()}, state_.authors.front().agent);
  return ending ? ending->tests : std::nullopt;
}

std::size_t Judge::reviews_so_far() const {
  return mesh::approving_reviewers(mesh::History{log_.read()}, change().patch).size();
}

std::string Judge::request() const {
  if (terms().agent) return request_of(mesh::History{log_.read()}, *terms().agent);
  if (terms().run) return request_of(mesh::History{log_.read()}, *terms().run);
  const auto commits = writer_.commits_between(target_.tip, terms().commit.value_or(""));
  return message_of_change(mesh::History{log_.read()}, terms(), commits);
}

}  // namespace meshledger::landing
