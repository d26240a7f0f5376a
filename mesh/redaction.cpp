#include "mesh/redaction.hpp"

#include <set>

#include "mesh/fleets/fleet.hpp"

namespace meshledger::mesh {

Decision decide(const Situation& situation, const Redact& command) {
  const auto& history = situation.history;
  if (situation.caller.actor != Actor::the_operator()) {
    return refuse(Refusal::not_allowed, "only the operator may redact, and not with a token");
  }
  std::vector<Body> events;
  for (const auto position : std::set(command.events.begin(), command.events.end())) {
    const auto event = history.event_at(position);
    if (!event) return refuse(Refusal::nothing_to_redact, "there is no event {}", position.index);
    const auto* spawned = std::get_if<AgentSpawned>(&event->body);
    if (spawned != nullptr && is_live(status_of(history, spawned->agent))) {
      return refuse(Refusal::not_allowed, "agent {} still needs its prompt; cancel it first",
                    spawned->agent);
    }
    if (!texts_in(event->body).empty() && !history.has(keys::redaction(position))) {
      events.emplace_back(TextRedacted{.event = position, .reason = command.reason});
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
      keys::imported_outcome(agent), keys::fleet_template(id), keys::remainders(id));
  for (const auto& attempts : {keys::tries(agent), keys::wakes(agent)}) {
    for (const auto& queued : history.all(attempts)) add(keys::ending(queued.attempt));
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
  const auto has_lost_text = [&](const auto& key) {
    const auto fact = history.last(key);
    return fact && history.has(keys::redaction(fact->position));
  };
  return has_lost_text(keys::agent(agent)) || has_lost_text(keys::ending(attempt));
}

}  // namespace meshledger::mesh
