#include "cli/daily/changes/narrator.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "cli/output/console.hpp"
#include "landing/authors.hpp"
#include "landing/results.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/git/checkout.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::cli {
namespace {

constexpr std::size_t widest_quote = 160;
constexpr std::size_t quoted_lines = 16;

void say(const std::string& text) { print(printable_lines(text)); }

void quote_lines(std::span<const std::string> lines) {
  for (const auto& line : lines.first(std::min(lines.size(), quoted_lines)))
    print(printable_lines(cut(line, widest_quote), quotation_margin));
  if (lines.size() > quoted_lines)
    say(fmt::format("  and {} more", counted(lines.size() - quoted_lines, "line")));
}

void quote(std::string_view text) { quote_lines(git::lines_in(trimmed(text))); }

bool tells_of_failure(const std::string& line) {
  return std::ranges::any_of(
      std::array{"not ok", "FAIL", "error", "Error", "panicked"},
      [&](const char* word) { return line.find(word) != std::string::npos; });
}

/// A test runner ends with its totals, so the cause is sought further up.
void quote_failure(const TestResult& result) {
  if (result.has_passed()) return;
  const auto lines = git::lines_in(trimmed(without_colours(result.output_end.content())));
  const auto last_page =
      lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), quoted_lines));
  quote_lines({std::find_if(lines.begin(), last_page, tells_of_failure), lines.end()});
}

std::string_view subject_of(TestPurpose purpose) {
  switch (purpose) {
    case TestPurpose::uncommitted:
      return "the worker's files, as it asked";
    case TestPurpose::base:
      return "the base, without this work";
    case TestPurpose::restored:
      return "the change, with the tests as they were";
    default:
      return "commit";
  }
}

std::string_view reason_for(RevisionCause cause) {
  switch (cause) {
    case RevisionCause::tests_failed:
      return "with the failing output";
    case RevisionCause::review_declined:
      return "with the reviewers' findings";
    case RevisionCause::conflict:
      return "to resolve a conflict";
    case RevisionCause::approval_declined:
    case RevisionCause::requested:
      break;
  }
  return "with the note";
}

void tell_failures(const TestsRan& run) {
  if (run.setup) quote_failure(*run.setup);
  std::ranges::for_each(run.results, quote_failure);
}

}  // namespace

void Narrator::catch_up() {
  const auto snapshot = workspace_.log().read();
  for (; next_ < snapshot.end(); next_ = next_.next()) {
    const mesh::History then{snapshot, next_.next()};
    std::visit([&](const auto& body) { tell(then, body); },
               snapshot.event(next_, Reading::with_text).body);
  }
  if (transcript_) transcript_->catch_up();
}

void Narrator::end_transcript() {
  if (!transcript_) return;
  transcript_->finish();
  transcript_.reset();
}

void Narrator::tell(const mesh::History& history, const AttemptStarted& event) {
  if (!agents_.contains(event.agent)) return;
  const auto attempt = history.known(mesh::keys::attempt(event.attempt));
  if (attempt.turn) return;
  say(fmt::format("Agent {} is at work{} ({}).", short_form(event.agent.str()),
                  attempt.number == 1 ? "" : " again", attempt.runtime));
  if (transcript_) return;
  transcribed_ = event.agent;
  transcript_.emplace(workers::AttemptFolder{workspace_.log().folder(), event.attempt},
                      workspace_.worker_settings(), attempt.runtime, quote);
}

void Narrator::tell(const mesh::History& /*history*/, const AttemptEnded& event) {
  if (!agents_.contains(event.agent)) return;
  if (transcribed_ == event.agent) end_transcript();
  for (const auto& [code, message] : event.diagnostics) {
    if (code == "FAILS_ON_BASE" || code == "SESSION_LOST")
      say(fmt::format("Note: {}.", message.content()));
  }
  const auto name = short_form(event.agent.str());
  if (event.status == AgentStatus::complete) {
    say(fmt::format("Agent {} is done.", name));
  } else if (event.stopped_reason == StoppedReason::budget_exhausted) {
    say(fmt::format("Agent {} was stopped, and its work is kept.", name));
  } else if (event.failure) {
    say(fmt::format("Agent {} is not done, though it had reported:", name));
    quote(event.summary ? event.summary->content() : "done");
  } else {
    say(fmt::format("Agent {} {}.", name,
                    event.status == AgentStatus::failed ? "failed" : "was interrupted"));
  }
}

void Narrator::tell(const mesh::History& history, const UsageCharged& event) {
  const auto sponsor = mesh::sponsor_of(history, event.agent);
  if (!agents_.contains(event.agent) && !(sponsor && agents_.contains(*sponsor))) return;
  for (const auto& standing : mesh::crossings_at(history, next_)) {
    if (transcript_) transcript_->catch_up();
    say(fmt::format("Note: {}.", mesh::describe(standing)));
  }
}

void Narrator::tell(const mesh::History& /*history*/, const TestsRan& event) {
  // A landing's run is told with the move that names it.
  if (!event.agent || !agents_.contains(*event.agent) || event.purpose == TestPurpose::landing)
    return;
  if (transcript_) transcript_->catch_up();
  const bool is_of_commit =
      event.purpose == TestPurpose::attempt || event.purpose == TestPurpose::request;
  say(fmt::format("Tests on {}{}: {}", subject_of(event.purpose),
                  is_of_commit ? ' ' + approvals::short_commit(event.commit) : "",
                  describe(event)));
  if (event.purpose == TestPurpose::attempt) tell_failures(event);
}

void Narrator::tell(const mesh::History& history, const RevisionRequested& event) {
  if (!agents_.contains(event.agent)) return;
  say(fmt::format("Revision {}: agent {} is sent back {}.",
                  history.positions(mesh::keys::revisions(event.agent)).size(),
                  short_form(event.agent.str()), reason_for(event.cause)));
  // These are the lander's, whose reasons nothing has told yet.
  if (event.merge) quote(event.note.content());
}

void Narrator::tell(const mesh::History& history, const CouncilOpened& event) {
  if (!event.is_review || !agents_.contains(event.proposer)) return;
  councils_.insert(event.council);
  const auto& reviewer = event.voters.at(0).agent;
  say(fmt::format("Reviewer {} is reading the patch ({}).", short_form(reviewer.str()),
                  history.known(mesh::keys::tries(reviewer)).runtime));
}

void Narrator::tell(const mesh::History& history, const BallotCast& event) {
  if (!councils_.contains(event.council)) return;
  const auto& voter = event.vote.voter;
  say(fmt::format("{} {} it.",
                  history.known(mesh::keys::council(event.council)).is_review
                      ? "Reviewer " + short_form(voter.str())
                      : voter.str(),
                  event.vote.approve ? "approved" : "declined"));
  if (event.note) quote(event.note->content());
}

void Narrator::tell(const mesh::History& history, const LandingQueued& event) {
  if (landings_.contains(event.landing) && !landing::unfinished_work_of(history, event))
    say(landing::account_of(history, mesh::Landing::known(history, event.landing)));
}

void Narrator::tell(const mesh::History& history, const LandingMoved& event) {
  if (!landings_.contains(event.landing)) return;
  const auto landing = mesh::Landing::known(history, event.landing, Reading::with_text);
  if (event.council) councils_.insert(*event.council);
  for (const auto& opinion : mesh::opinions_in(history, event.review.value_or(FleetId{})))
    councils_.insert(opinion.council.council);
  if (event.awaited && history.has(mesh::keys::agent(AgentId{*event.awaited})) &&
      agents_.insert(AgentId{*event.awaited}).second && event.code)
    tell(history, RevisionRequested{history.known(mesh::keys::revisions(AgentId{*event.awaited}),
                                                  Reading::with_text)});

  const auto before =
      history.before(landing.state.position).last(mesh::keys::landing_moves(event.landing));
  if (event.tests && (!before || before->tests != event.tests)) {
    say(fmt::format("Tests on the merge with {}: {}", landing.terms.target,
                    describe(history.known(mesh::keys::test_run(*event.tests)))));
  }
  const bool is_ready = event.stage == LandingStage::queued && before &&
                        before->stage == LandingStage::awaiting_work &&
                        landing::authors_of(history, landing.terms);
  if (is_ready || event.stage == LandingStage::awaiting_review ||
      event.stage == LandingStage::awaiting_approval)
    say(landing::account_of(history, landing));
}

}  // namespace meshledger::cli
