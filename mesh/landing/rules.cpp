#include "mesh/landing/rules.hpp"

#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/keys.hpp"
#include "mesh/testing/rules.hpp"

namespace meshledger::mesh {
namespace {

Refusal no_such_landing(const LandingId& id) {
  return refuse(Refusal::unknown_landing, "there is no landing {}", id);
}

std::optional<Refusal> check_source(const History& history, const LandingQueued& terms) {
  if (std::ranges::count(
          std::array{terms.commit.has_value(), terms.agent.has_value(), terms.run.has_value()},
          true) != 1)
    return refuse(Refusal::invalid_argument, "a landing is of one commit, agent or run");
  if (terms.pushes && terms.opens_pull_request)
    return refuse(Refusal::invalid_argument,
                  "a landing either pushes its target or opens a pull request; choose one");
  if (terms.run && !history.has(keys::run(*terms.run)))
    return refuse(Refusal::unknown_run, "there is no run {}", *terms.run);
  if (!terms.agent) return std::nullopt;
  const auto agent = history.last(keys::agent(*terms.agent));
  if (agent && agent->isolation == Isolation::worktree && !agent->review_council)
    return check_unsettled(history, *terms.agent);
  return refuse(Refusal::invalid_argument,
                "agent {} did not write in a worktree, so it has no commit; name a branch",
                *terms.agent);
}

/// The worker that started the agent or the run that is to land.
std::optional<AgentId> starter_of(const History& history, const LandingQueued& terms) {
  if (terms.agent) return history.known(keys::agent(*terms.agent)).parent;
  return terms.run ? history.known(keys::run(*terms.run)).parent : std::nullopt;
}

std::optional<Refusal> check_may_land(const RuleContext& context, const LandingQueued& terms) {
  if (terms.accepts_flagged && context.caller.actor != Actor::the_operator())
    return refuse(Refusal::not_allowed, "only a caller without a token may accept flagged files");
  const auto worker = context.caller.worker();
  if (!worker || starter_of(context.history, terms) == worker) return std::nullopt;
  return refuse(Refusal::not_allowed, "a worker may land only the agents and runs that it started");
}

/// A revision or a discard may have come while the lander was testing.
std::optional<Refusal> check_still_latest(const History& history, const Contribution& author) {
  if (is_finished_work(history, author)) return std::nullopt;
  return refuse(Refusal::wrong_status, "commit {} is not the finished work of agent {}",
                author.commit, author.agent);
}

std::optional<Refusal> check_ratified(const History& history, const MessageId& council,
                                      const Change& change) {
  const auto terms = history.last(keys::council(council));
  const auto resolved = history.last(keys::resolution(council));
  if (terms && !terms->is_review && terms->change && terms->change->patch == change.patch &&
      resolved && resolved->status == CouncilStatus::ratified)
    return std::nullopt;
  return refuse(Refusal::false_evidence, "{} is no council that ratified this change", council);
}

std::optional<Refusal> check_intent(const History& history, const LandingQueued& terms,
                                    const LandingMoved& move) {
  if (!move.onto || !move.result || !move.change)
    return refuse(Refusal::invalid_argument, "a landing must say from what to what the ref moves");
  if (terms.agent && std::ranges::count(move.authors, *terms.agent, &Contribution::agent) == 0)
    return refuse(Refusal::invalid_argument, "the work of agent {} is missing", *terms.agent);
  for (const auto& author : move.authors) {
    if (auto refusal = check_still_latest(history, author)) return refusal;
  }
  if (auto refusal = move.tests ? check_passed(history, *move.tests, *move.result) : std::nullopt)
    return refusal;
  return move.council ? check_ratified(history, *move.council, *move.change) : std::nullopt;
}

std::optional<Refusal> check_outcome(const Landing& landing, LandingMoved move) {
  move.code.reset();
  move.note.reset();
  auto announced = landing.move(move.stage);
  if (landing.terms.opens_pull_request) {
    // The forge names the pull request, and writes the commits that its target gets.
    if (move.pull_request) announced.pull_request = move.pull_request;
    if (move.stage == LandingStage::landed && move.onto && move.result) {
      announced.onto = move.onto;
      announced.result = move.result;
    }
  }
  if (landing.stage() != LandingStage::queued && move == announced) return std::nullopt;
  return refuse(Refusal::false_evidence, "landing {} did not say that it would land this",
                landing.id());
}

std::optional<Refusal> check_pull_request(const Landing& landing, const LandingMoved& move) {
  if (landing.terms.opens_pull_request && move.pull_request) return check_outcome(landing, move);
  return refuse(Refusal::invalid_argument, "landing {} has no pull request to wait for",
                landing.id());
}

/// An open pull request can only be merged or given up.
bool may_move(const Landing& landing, LandingStage to) {
  return landing.is_due() || (landing.stage() == LandingStage::awaiting_merge &&
                              (to == LandingStage::landed || to == LandingStage::refused));
}

bool knows_awaited(const History& history, const LandingMoved& move) {
  if (move.stage == LandingStage::awaiting_review)
    return move.review && history.has(keys::fleet(*move.review));
  if (move.stage == LandingStage::awaiting_approval)
    return move.council && history.has(keys::council(*move.council));
  const auto awaited = move.awaited.value_or("");
  return history.has(keys::agent(AgentId{awaited})) || history.has(keys::run(RunId{awaited}));
}

std::optional<Refusal> check_wait(const History& history, const LandingMoved& move) {
  if (knows_awaited(history, move)) return std::nullopt;
  return refuse(Refusal::invalid_argument, "landing {} would wait for nothing", move.landing);
}

std::optional<Refusal> check_stage(const History& history, const Landing& landing,
                                   const LandingMoved& move) {
  switch (move.stage) {
    case LandingStage::awaiting_work:
    case LandingStage::awaiting_review:
    case LandingStage::awaiting_approval:
      return check_wait(history, move);
    case LandingStage::moving:
      return check_intent(history, landing.terms, move);
    case LandingStage::awaiting_merge:
      return check_pull_request(landing, move);
    case LandingStage::landed:
      return check_outcome(landing, move);
    case LandingStage::refused:
    case LandingStage::unjudged:
      return std::nullopt;
    case LandingStage::queued:
    case LandingStage::withdrawn:
      break;
  }
  return refuse(Refusal::not_allowed, "a lander does not make a landing {}", name_of(move.stage));
}

}  // namespace

Decision decide(const RuleContext& context, const QueueLanding& command) {
  const auto& history = context.history;
  const auto& terms = command.terms;
  if (history.has(keys::landing(terms.landing)))
    return refuse(Refusal::id_taken, "there is already a landing {}", terms.landing);
  const auto is_in_queue = [&](const Fact<LandingQueued>& other) {
    return is_same_queue(terms, other) && !has_ended(Landing::of(history, other).stage());
  };
  if (history.last_that(keys::landings_of(source_of(terms)), is_in_queue)) return nothing();
  if (auto refusal = check_source(history, terms)) return *refusal;
  if (auto refusal = check_may_land(context, terms)) return *refusal;
  return emit(terms);
}

Decision decide(const RuleContext& context, const MoveLanding& command) {
  const auto& move = command.move;
  if (context.caller.actor != Actor::system())
    return refuse(Refusal::not_allowed, "only a lander reports on a landing");
  const auto landing = Landing::load(context.history, move.landing);
  if (!landing) return no_such_landing(move.landing);
  if (!may_move(*landing, move.stage))
    return refuse(Refusal::wrong_status, "landing {} is {}", move.landing,
                  name_of(landing->stage()));
  if (auto refusal = check_stage(context.history, *landing, move)) return *refusal;
  return emit(move);
}

Decision decide(const RuleContext& context, const ResumeLanding& command) {
  if (context.caller.actor != Actor::system())
    return refuse(Refusal::not_allowed, "only the scheduler puts a landing back in its queue");
  const auto landing = Landing::load(context.history, command.landing);
  if (!landing) return no_such_landing(command.landing);
  return landing->is_wait_over(context.history) ? emit(landing->move(LandingStage::queued))
                                                : nothing();
}

Decision decide(const RuleContext& context, const WithdrawLanding& command) {
  if (context.caller.actor != Actor::the_operator())
    return refuse(Refusal::not_allowed, "only a caller without a token may withdraw a landing");
  const auto landing = Landing::load(context.history, command.landing);
  if (!landing) return no_such_landing(command.landing);
  if (landing->stage() == LandingStage::moving)
    return refuse(Refusal::wrong_status, "it is too late, as {} is being moved",
                  landing->terms.target);
  return has_ended(landing->stage()) ? nothing() : emit(landing->move(LandingStage::withdrawn));
}

Decision decide(const RuleContext& context, const Discard& command) {
  const auto& agent = command.discarded.agent;
  if (context.caller.actor != Actor::the_operator())
    return refuse(Refusal::not_allowed, "only a caller without a token may discard work");
  if (!agent) return emit(command.discarded);
  if (!last_ending_of(context.history, *agent))
    return refuse(Refusal::wrong_status, "agent {} is still at work; cancel it first", *agent);
  if (auto refusal = check_unsettled(context.history, *agent)) return *refusal;
  return emit(command.discarded);
}

Decision Redecider::operator()(const LandingQueued& event) const {
  return decide(context, QueueLanding{event});
}

Decision Redecider::operator()(const LandingMoved& event) const {
  if (event.stage == LandingStage::queued) return decide(context, ResumeLanding{event.landing});
  if (event.stage == LandingStage::withdrawn)
    return decide(context, WithdrawLanding{event.landing});
  return decide(context, MoveLanding{event});
}

Decision Redecider::operator()(const WorkDiscarded& event) const {
  return decide(context, Discard{event});
}

}  // namespace meshledger::mesh
