#include "landing/judging/votes.hpp"

#include "approvals/proofs/evidence_views.hpp"
#include "landing/codes.hpp"
#include "landing/open_council.hpp"
#include "landing/review.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/councils/council.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/testing/rules.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/json/test_results.hpp"
#include "workers/supervision/revision.hpp"

namespace meshledger::landing {
namespace {

std::string proposal_for(const Context& context) {
  const auto tests = context.tests_so_far();
  const auto results =
      tests ? describe(mesh::History{context.log.read()}.known(mesh::keys::test_run(*tests)))
            : "none were run";
  return trimmed(fmt::format("Land {} on {}. The request was:\n{}\n\nTests: {}.\n{}",
                             approvals::describe(context.change()), context.terms.target,
                             start_of(context.request(), limits::payload_bytes / 2), results,
                             workers::describe(context.flagged)));
}

/// The proposer is never a person, so whoever asked for the change may approve it.
mesh::OpenCouncil council_for(const Context& context, const TargetPolicy& policy) {
  const auto author = context.last_author();
  const auto fleet =
      author ? mesh::fleet_of(mesh::History{context.log.read()}, *author) : std::nullopt;
  mesh::OpenCouncil council{
      .council = MessageId::fresh(),
      .fleet = fleet.value_or(FleetId{context.terms.landing.str()}),
      .proposer = author.value_or(Actor::the_operator().id),
      .subject = Text::salted(context.commits.commit(context.result()).subject),
      .payload = Text::salted(start_of(proposal_for(context), limits::payload_bytes)),
      .repository = context.terms.repository,
      .change = context.change()};
  policy.seat(council, mesh::History{context.log.read()});
  return council;
}

/// A council that `propose` has opened in this repository. Only one landing can wait for it.
std::optional<MessageId> proposal_to_await(const Context& context,
                                           const mesh::OpenCouncil& wanted) {
  const auto snapshot = context.log.read();
  const mesh::History history{snapshot};
  const auto open = council_in_session(history, context.log.now(), context.change(), wanted);
  if (!open || mesh::landing_awaiting(history, *open)) return std::nullopt;
  const auto repository = mesh::repository_of(history, history.known(mesh::keys::council(*open)));
  return repository == wanted.repository ? open : std::nullopt;
}

}  // namespace

Stop hear_people(Context& context) {
  const auto& id = context.state.council;
  const auto council =
      id ? mesh::Council::load(mesh::History{context.log.read()}, *id) : std::nullopt;
  if (!id || !council || council->resolution == CouncilStatus::ratified) return std::nullopt;
  if (const auto ballot =
          mesh::objection_in(mesh::History{context.log.read()}, *id, Reading::with_text)) {
    return context.send_back(refuse(codes::declined, "{} declined it:\n{}", ballot->vote.voter,
                                    printable_lines(ballot->note.value_or(Text{}).content(), "| ")),
                             {.cause = RevisionCause::approval_declined,
                              .instruction = "Change your work as that asks.",
                              .author = context.last_author(),
                              .merge = context.whole_for_author()});
  }
  if (!council->resolution) return std::nullopt;
  return context.refusal_to_mend(refuse(codes::declined, "council {} {} it.", short_form(id->str()),
                                        name_of(*council->resolution)),
                                 context.last_author());
}

Stop hear_reviewers(Context& context) {
  const auto& review = context.state.review;
  if (!review) return std::nullopt;
  const auto opinions =
      mesh::opinions_in(mesh::History{context.log.read()}, *review, Reading::with_text);
  if (const auto findings = workers::findings_in(opinions); !findings.empty()) {
    return context.send_back(refuse(codes::review_declined, "it was reviewed.\n{}", findings),
                             {.cause = RevisionCause::review_declined,
                              .instruction = std::string{workers::advice_on_findings},
                              .author = context.last_author(),
                              .merge = context.whole_for_author()});
  }
  const auto silence = workers::silence_in(mesh::History{context.log.read()}, opinions);
  if (!silence) return std::nullopt;
  return context.refusal(
      refuse(codes::review_failed, "{}\nLand it again to start another.", *silence));
}

Stop ask_reviewers(Context& context) {
  const auto needed = context.policy ? context.policy->agent_reviews() : 0;
  const auto had = context.reviews_so_far();
  if (had >= needed) return std::nullopt;
  const auto author = context.last_author();
  const auto runtimes = reviewers_for(mesh::History{context.log.read()}, author, needed - had,
                                      context.worker_settings.default_runtime);
  context.state.review = start_review(context.log, context.worker_settings,
                                      {.repository = context.terms.repository,
                                       .directory = context.terms.directory,
                                       .change = context.change(),
                                       .request = context.request(),
                                       .tests = context.tests_so_far(),
                                       .flagged = context.flagged,
                                       .runtimes = runtimes,
                                       .author = author});
  context.state.stage = LandingStage::awaiting_review;
  return Step{.move = context.state};
}

Stop ask_people(Context& context) {
  auto& state = context.state;
  const auto& policy = context.policy;
  const auto earlier = state.council
                           ? mesh::Council::load(mesh::History{context.log.read()}, *state.council)
                           : std::nullopt;
  const auto lack = policy ? policy->check_approval(context.commits, context.log,
                                                    context.target.tip, context.result())
                           : std::nullopt;
  if (!policy || !lack) {
    // The approval that the gate has found may be another council's.
    const auto change = earlier && earlier->resolution ? earlier->terms.change : std::nullopt;
    if (!change || change->patch != context.change().patch) state.council.reset();
    return std::nullopt;
  }

  state.stage = LandingStage::awaiting_approval;
  if (earlier && earlier->terms.change == context.change()) {
    if (!earlier->resolution) return Step{.move = state};
    return context.refusal(refuse(Refusal::unapproved,
                                  "the gate does not accept its approval: {}. {}", lack->reason,
                                  lack->remedy));
  }
  if (earlier) {
    state.note = Text::salted(
        fmt::format("{} has moved since the last vote, which does not cover the new commit: {}.",
                    context.terms.target, lack->reason));
  }
  const auto council = council_for(context, *policy);
  state.council = proposal_to_await(context, council);
  if (state.council) return Step{.move = state};
  state.council = council.council;
  return Step{.move = state, .council = council};
}

}  // namespace meshledger::landing
