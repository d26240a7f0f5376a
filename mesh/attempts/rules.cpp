#include "mesh/attempts/rules.hpp"

#include <algorithm>

#include "mesh/attempts/schedule.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/discussions/discussion.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/keys.hpp"
#include "mesh/testing/rules.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {
namespace {

std::optional<Refusal> check_attempt_ids(const History& history, const AttemptId& attempt,
                                         const AgentId& agent) {
  const auto queued = history.last(keys::attempt(attempt));
  if (queued && queued->agent == agent && history.has(keys::agent(agent))) return std::nullopt;
  return refuse(Refusal::invalid_argument, "agent {} has no attempt {}", agent, attempt);
}

/// For any event that names an attempt and its agent.
std::optional<Refusal> check_reporting(const RuleContext& context, const auto& event) {
  return check_report_on(context, event.attempt, event.agent);
}

template <class Report>
Decision report_once(const RuleContext& context, const Report& report, const Key<Report>& earlier) {
  const auto& history = context.history;
  if (auto refusal = check_reporting(context, report)) return *refusal;
  return is_running(history, report.attempt) && !history.has(earlier) ? emit(report) : nothing();
}

Decision end_turn(const RuleContext& context, const AttemptEnded& ending, const TurnSlot& slot) {
  const auto discussion = Discussion::load(context.history, slot.discussion);
  const auto* wake = discussion ? discussion->wake(ending.attempt) : nullptr;
  if (!discussion || wake == nullptr || (ending.status == AgentStatus::complete && !wake->reply)) {
    return refuse(Refusal::invalid_argument, "a turn is complete only with a reply");
  }
  if (wake->reply || !discussion->escalates_after(slot.number)) return emit(ending);
  return emit(ending, DiscussionEscalated{.discussion = slot.discussion, .head = slot.head});
}

Decision retry(const History& history, const AttemptEnded& ending, const AttemptQueued& last,
               const AttemptQueued& next) {
  if (ending.status != AgentStatus::failed || !has_attempts_left(history, ending) ||
      next.number != last.number + 1 || next.agent != last.agent || next.turn ||
      history.has(keys::attempt(next.attempt))) {
    return refuse(Refusal::invalid_argument, "attempt {} cannot be followed by that retry",
                  last.attempt);
  }
  return emit(ending, next);
}

Decision revise_at_once(const History& history, const AttemptEnded& ending,
                        const RevisionRequested& revision, const AttemptQueued& next) {
  if (ending.status != AgentStatus::failed || !ending.failure || !is_automatic(revision.cause))
    return refuse(Refusal::invalid_argument, "attempt {} calls for no revision", ending.attempt);
  if (auto refusal = check_revision_attempt(history, ending.agent, revision, next)) return *refusal;
  return emit(ending, revision, next);
}

/// Whether the worker has left what counts as its result.
bool has_result(const History& history, const AttemptQueued& attempt, const AttemptEnded& ending) {
  if (const auto council = history.known(keys::agent(ending.agent)).review_council)
    return attempt.turn || history.has(keys::ballots(*council, ending.agent));
  return attempt.turn || ending.result_contract == ResultContract::ok;
}

std::optional<Refusal> check_evidence_of(const History& history, const AttemptEnded& ending) {
  const auto commit = ending.worktree ? ending.worktree->commit : "";
  if (ending.failure) return refuse(Refusal::false_evidence, "a complete attempt has no failure");
  if (auto refusal = ending.tests ? check_passed(history, *ending.tests, commit) : std::nullopt)
    return refusal;
  return ending.review ? check_approved(history, *ending.review, commit) : std::nullopt;
}

}  // namespace

std::optional<Refusal> check_report_on(const RuleContext& context, const AttemptId& attempt,
                                       const AgentId& agent) {
  if (context.caller.actor != Actor::system())
    return refuse(Refusal::not_allowed, "only a supervisor reports on an attempt");
  return check_attempt_ids(context.history, attempt, agent);
}

bool is_running(const History& history, const AttemptId& attempt) {
  return history.has(keys::start(attempt)) && !history.has(keys::ending(attempt));
}

bool ends_its_tree(const AttemptEnded& ending) {
  return ending.status == AgentStatus::failed && ending.stopped_reason &&
         ending.stopped_reason != StoppedReason::budget_exhausted;
}

bool has_attempts_left(const History& history, const AttemptEnded& ending) {
  auto tries = history.all(keys::tries(ending.agent));
  if (const auto revision = history.last(keys::revisions(ending.agent)))
    std::erase_if(tries, [&](const auto& each) { return each.position < revision->position; });
  const auto is_spent = [&](const AttemptQueued& attempt) {
    const auto earlier = history.last(keys::ending(attempt.attempt));
    return !(earlier ? earlier->usage_limit : ending.usage_limit);
  };
  return std::ranges::count_if(tries, is_spent) < limits::attempts_per_task &&
         tries.size() < limits::attempts_per_task + limits::provider_waits_per_task;
}

Decision decide(const RuleContext& context, const StartAttempt& command) {
  const auto& history = context.history;
  const auto& start = command.start;
  if (auto refusal = check_reporting(context, start)) return *refusal;
  if (history.has(keys::start(start.attempt)) || history.has(keys::ending(start.attempt)) ||
      history.has(keys::stop_request(start.attempt))) {
    return refuse(Refusal::not_allowed, "attempt {} is not waiting to start", start.attempt);
  }
  if (is_issued(history, start.key))
    return refuse(Refusal::id_taken, "attempt {} reuses a key", start.attempt);
  return emit(start);
}

Decision decide(const RuleContext& context, const RecordLaunch& command) {
  return report_once(context, command.launch, keys::launch(command.launch.attempt));
}

Decision decide(const RuleContext& context, const RecordSession& command) {
  return report_once(context, command.report, keys::session(command.report.attempt));
}

Decision decide(const RuleContext& context, const EndAttempt& command) {
  const auto& history = context.history;
  const auto& ending = command.ending;
  if (auto refusal = check_reporting(context, ending)) return *refusal;

  const auto attempt = history.known(keys::attempt(ending.attempt));
  const bool may_be_complete =
      history.has(keys::start(ending.attempt)) && has_result(history, attempt, ending);
  if (is_live(ending.status) || (ending.status == AgentStatus::complete && !may_be_complete)) {
    return refuse(Refusal::invalid_argument, "with this result an attempt cannot end as {}",
                  name_of(ending.status));
  }
  if (history.has(keys::ending(ending.attempt))) return nothing();
  if (ending.status == AgentStatus::complete) {
    if (auto refusal = check_evidence_of(history, ending)) return *refusal;
  }
  if (attempt.turn) return end_turn(context, ending, *attempt.turn);
  if (command.retry && !history.has(keys::stop_request(ending.attempt))) {
    return command.revision ? revise_at_once(history, ending, *command.revision, *command.retry)
                            : retry(history, ending, attempt, *command.retry);
  }

  const auto agent = history.known(keys::agent(ending.agent));
  const auto outcome = fleet_outcome(history, agent, ending.status);
  if (!outcome) return emit(ending);
  return emit(ending, FleetStatusChanged{.fleet = agent.fleet, .status = *outcome});
}

Decision decide(const RuleContext& context, const RequestStop& command) {
  const auto& history = context.history;
  const auto& request = command.request;
  if (auto refusal = check_attempt_ids(history, request.attempt, request.agent)) return *refusal;
  const auto worker = context.caller.worker();
  const auto is_under_it = [&](const std::optional<AgentId>& agent) {
    return agent && std::ranges::count(lineage_of(history, *agent), worker) > 0;
  };
  if (worker && !is_under_it(request.agent) &&
      !is_under_it(history.known(keys::attempt(request.attempt)).requester)) {
    return refuse(Refusal::not_allowed,
                  "a worker may stop only itself and the agents that it spawned, and {} is neither",
                  request.agent);
  }
  const bool is_needless = history.has(keys::ending(request.attempt)) ||
                           history.has(keys::stop_request(request.attempt));
  return is_needless ? nothing() : emit(request);
}

Decision decide(const CommandContext& context, const StopAgents& command) {
  std::vector<Body> events;
  for (const auto& live : live_attempts_of(context.present, command.agents)) {
    auto decision = decide(context, RequestStop{{.attempt = live.attempt, .agent = live.agent}});
    if (!decision) return decision;
    std::ranges::move(*decision, std::back_inserter(events));
  }
  return events;
}

IndexChanges EventIndexer::operator()(const AttemptQueued& event) const {
  IndexChanges changes{.added = {keys::attempt(event.attempt), keys::queued_attempt(event.attempt),
                                 event.turn ? keys::wakes(event.agent) : keys::tries(event.agent)}};
  if (event.turn) changes.added.push_back(keys::wakes(event.turn->discussion));
  return changes;
}

IndexChanges EventIndexer::operator()(const AttemptStarted& event) const {
  return {.added = {keys::start(event.attempt), keys::starts(event.agent), keys::holder(event.key),
                    keys::running_attempt(event.attempt)},
          .dropped = {keys::queued_attempt(event.attempt)}};
}

IndexChanges EventIndexer::operator()(const WorkerLaunched& event) const {
  return {.added = {keys::launch(event.attempt)}};
}

IndexChanges EventIndexer::operator()(const SessionReported& event) const {
  return {.added = {keys::session(event.attempt)}};
}

IndexChanges EventIndexer::operator()(const StopRequested& event) const {
  return {.added = {keys::stop_request(event.attempt)}};
}

IndexChanges EventIndexer::operator()(const AttemptEnded& event) const {
  IndexChanges changes{
      .added = {keys::ending(event.attempt)},
      .dropped = {keys::queued_attempt(event.attempt), keys::running_attempt(event.attempt)}};
  if (const auto& tree = event.worktree;
      tree && !tree->commit.empty() && tree->commit != tree->base)
    changes.added.push_back(keys::endings_at(tree->commit));
  if (const auto& limit = event.usage_limit) {
    changes.added.push_back(keys::usage_limits());
    changes.added.push_back(keys::usage_limits(limit->host, limit->runtime));
  }
  return changes;
}

Decision Redecider::operator()(const AttemptStarted& event) const {
  return decide(context, StartAttempt{event});
}

Decision Redecider::operator()(const WorkerLaunched& event) const {
  return decide(context, RecordLaunch{event});
}

Decision Redecider::operator()(const SessionReported& event) const {
  return decide(context, RecordSession{event});
}

Decision Redecider::operator()(const StopRequested& event) const {
  return decide(context, RequestStop{event});
}

Decision Redecider::operator()(const AttemptEnded& event) const {
  EndAttempt command{.ending = event};
  if (const auto* revision = at<RevisionRequested>(1)) command.revision = *revision;
  if (const auto* retry = at<AttemptQueued>(command.revision ? 2 : 1)) command.retry = *retry;
  return decide(context, command);
}

}  // namespace meshledger::mesh
