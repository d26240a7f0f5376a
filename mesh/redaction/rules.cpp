#include "mesh/redaction/rules.hpp"

#include <set>

#include "mesh/attempts/permissions.hpp"
#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/redaction/work_texts.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/graph.hpp"
#include "mesh/sessions/rules.hpp"
#include "mesh/testing/rules.hpp"

namespace meshledger::mesh {
namespace {

/// With the questions that put them to a person.
std::vector<Position> permission_requests_of(const History& history, const AgentId& agent) {
  std::vector<Position> events;
  for (const auto& decided : history.all(keys::permissions(agent))) {
    events.push_back(decided.position);
    if (decided.question)
      events.push_back(history.known(keys::message(*decided.question)).position);
  }
  return events;
}

}  // namespace

std::optional<std::string> reader_of(const History& history, const Body& body) {
  const auto* spawned = std::get_if<AgentSpawned>(&body);
  if (spawned != nullptr && is_live(status_of(history, spawned->agent)))
    return fmt::format("agent {}", spawned->agent);
  const auto* revision = std::get_if<RevisionRequested>(&body);
  if (revision != nullptr && is_live(status_of(history, revision->agent)) &&
      history.known(keys::revisions(revision->agent)).note == revision->note)
    return fmt::format("agent {}", revision->agent);
  const auto* landing = std::get_if<LandingQueued>(&body);
  if (landing != nullptr && landing->message &&
      !has_ended(Landing::of(history, history.known(keys::landing(landing->landing))).stage()))
    return fmt::format("landing {}", landing->landing);
  const auto* task = std::get_if<TaskAdded>(&body);
  if (task != nullptr && !has_ended(phase_of(history, task->task)))
    return fmt::format("task {}", task->task);
  const auto* run = std::get_if<RunOpened>(&body);
  if (run != nullptr && run->goal && is_active(Run::known(history, run->run).status))
    return fmt::format("run {}", run->run);
  return std::nullopt;
}

Decision decide(const RuleContext& context, const Redact& command) {
  const auto& history = context.history;
  if (context.caller.actor != Actor::the_operator()) {
    return refuse(Refusal::not_allowed, "only the operator may redact, and not with a token");
  }
  std::vector<Body> events;
  for (const auto position : std::set(command.events.begin(), command.events.end())) {
    const auto event = history.event_at(position);
    if (!event) return refuse(Refusal::nothing_to_redact, "there is no event {}", position.index);
    if (const auto reader = reader_of(history, event->body)) {
      return refuse(Refusal::not_allowed, "{} still needs its {}", *reader,
                    std::holds_alternative<LandingQueued>(event->body)
                        ? "commit message; wait for its end, or withdraw it"
                        : "prompt; cancel it first");
    }
    if (!texts_in(event->body).empty() && !history.has(keys::redaction(position))) {
      events.emplace_back(TextRedacted{
          .event = position, .reason = command.reason, .is_for_value = command.is_for_value});
    }
  }
  if (events.empty())
    return refuse(Refusal::nothing_to_redact, "it has no text, or none that is left");
  return events;
}

std::vector<Position> events_of(const History& history, const std::string& id) {
  std::vector<Position> events;
  const auto add = [&](const auto&... keys) {
    const auto add_all = [&](const auto& facts) {
      for (const auto& fact : facts) events.push_back(fact.position);
    };
    (add_all(history.all(keys)), ...);
  };
  const AgentId agent{id};
  add(keys::message(MessageId{id}), keys::council(MessageId{id}), keys::agent(agent),
      keys::imported_outcome(agent), keys::fleet_template(id), keys::remainders(id),
      keys::letters(id));
  // An A2A message is repeated in its worker's prompt, or in the message that follows it.
  const auto fleet = fleet_of(history, agent).value_or(FleetId{id});
  for (const auto& received : history.all(keys::a2a_messages(fleet))) {
    const auto next = received.position.next();
    const auto worker = history.first(keys::members(fleet), next);
    events.insert(events.end(), {received.position, worker ? worker->position : next});
  }
  if (const auto sent = history.last(keys::message(MessageId{id}))) {
    const auto received = history.before(sent->position).last(keys::a2a_messages(sent->fleet));
    if (received && received->position.next() == sent->position)
      events.push_back(received->position);
  }
  for (const auto& attempts : {keys::tries(agent), keys::wakes(agent)}) {
    for (const auto& queued : history.all(attempts)) add(keys::ending(queued.attempt));
  }
  if (const auto start = history.last(keys::task_move(agent)))
    add(keys::reports(start->task, start->attempts));

  for (const auto& more :
       {events_on_work_of(history, agent), permission_requests_of(history, agent),
        history.positions(keys::session_texts(agent)), events_of(history, TestRunId{id}),
        events_of(history, LandingId{id})})
    std::ranges::copy(more, std::back_inserter(events));

  const TaskId task{id};
  add(keys::run(RunId{id}), keys::patches(RunId{id}), keys::task(task), keys::reports(task));
  // A run's goal is repeated to those who review and approve its landing.
  for (const auto& terms : history.all(keys::landings_of(id))) {
    if (terms.run) std::ranges::copy(events_of(history, terms.landing), std::back_inserter(events));
  }
  // A task's text is repeated to its workers, its voters and its assignee.
  for (const auto& move : history.all(keys::moves(task))) {
    if (move.reason) events.push_back(move.position);
    const auto other = move.to == TaskPhase::starting ? move.agent.value_or(AgentId{}).str()
                                                      : move.message.value_or(MessageId{}).str();
    if (!other.empty()) std::ranges::copy(events_of(history, other), std::back_inserter(events));
  }
  return events;
}

std::vector<Position> with_fingerprints(const History& history, std::vector<Position> events) {
  for (const auto position : std::vector{events}) {
    auto last = history.event_at(position);
    if (last && texts_in(last->body).empty()) continue;
    while (last && !last->ends_command) last = history.event_at(last->position.next());
    if (last && std::holds_alternative<RequestKeyed>(last->body)) events.push_back(last->position);
  }
  return events;
}

bool is_redacted(const History& history, const AgentId& agent, const AttemptId& attempt) {
  const auto is_removed = [&](Position event) {
    const auto redaction = history.last(keys::redaction(event));
    return redaction && !redaction->is_for_value;
  };
  const auto has_lost_text = [&](const HistoryKey& key) {
    return std::ranges::any_of(history.positions(key), is_removed);
  };
  // A worker reads its revisions' notes, and the output of the tests that it runs as it goes.
  return has_lost_text(keys::agent(agent)) || has_lost_text(keys::ending(attempt)) ||
         has_lost_text(keys::revisions(agent)) || has_lost_text(keys::tests_of(agent));
}

IndexChanges EventIndexer::operator()(const TextRedacted& event) const {
  return {.added = {keys::redaction(event.event), keys::redactions()}};
}

Decision Redecider::operator()(const TextRedacted& event) const {
  return decide(
      context,
      Redact{.events = {event.event}, .reason = event.reason, .is_for_value = event.is_for_value});
}

}  // namespace meshledger::mesh
