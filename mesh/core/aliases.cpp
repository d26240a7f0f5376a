#include "mesh/core/aliases.hpp"

#include <algorithm>

#include "mesh/fleets/fleet.hpp"

namespace meshledger::mesh {
namespace {

using eventlog::IndexKey;

/// Shared with the inboxes, and told apart by the first part.
constexpr char alias_tag = '6';

/// An event that brings a new id into the ledger.
struct Origin {
  IdKind id_kind{};
  std::string_view id;
  /// Null for an attempt, which is in its agent's.
  const FleetId* fleet = nullptr;
  std::string_view label{};
};

/// It points into `body`.
std::optional<Origin> origin_in(const Body& body) {
  if (const auto* created = std::get_if<FleetCreated>(&body))
    return Origin{.id_kind = IdKind::fleet, .id = created->fleet.str(), .fleet = &created->fleet};
  if (const auto* joined = std::get_if<AgentJoined>(&body))
    return Origin{.id_kind = IdKind::agent, .id = joined->agent.str(), .fleet = &joined->fleet};
  if (const auto* worker = std::get_if<AgentSpawned>(&body)) {
    return Origin{.id_kind = IdKind::agent,
                  .id = worker->agent.str(),
                  .fleet = &worker->fleet,
                  .label = worker->role};
  }
  if (const auto* task = std::get_if<TaskAdded>(&body)) {
    return Origin{.id_kind = IdKind::task,
                  .id = task->task.str(),
                  .fleet = &task->run,
                  .label = task->key ? std::string_view{*task->key} : std::string_view{}};
  }
  if (const auto* queued = std::get_if<AttemptQueued>(&body))
    return Origin{.id_kind = IdKind::attempt, .id = queued->attempt.str()};
  const auto* sent = std::get_if<MessageSent>(&body);
  if (sent == nullptr || !sent->turn || !sent->turn->policy || !sent->correlation)
    return std::nullopt;
  return Origin{
      .id_kind = IdKind::discussion, .id = sent->correlation->str(), .fleet = &sent->fleet};
}

std::string part_for(std::string_view kind, IdKind id_kind) {
  return fmt::format("{}{}", kind, static_cast<int>(id_kind));
}

IndexKey short_ids(IdKind id_kind, std::string_view word) {
  return {alias_tag, {part_for("short", id_kind), word}};
}

template <class Kind = AgentSpawned>
Key<Kind> labels(IdKind id_kind, std::string_view label, const FleetId* fleet) {
  if (fleet == nullptr) return {alias_tag, {part_for("label", id_kind), label}};
  return {alias_tag, {part_for("label in", id_kind), fleet->str(), label}};
}

/// The last message of each fleet with this short id. Messages may name one that was never created.
Key<MessageSent> threads(std::string_view word) { return {alias_tag, {"thread", word}}; }

IndexKey events_in(const Repository& repository) {
  return {alias_tag, {"repository", repository.str()}};
}

/// MeshFleet's timeline gives a message's first 8 characters, so those do where no end does.
std::vector<IdMatch> messages_with(const History& history, std::string_view word) {
  const auto ends_so = [word](std::string_view id) { return id.ends_with(word); };
  const auto begins_so = [word](std::string_view id) { return id.starts_with(word); };
  auto positions = history.positions(keys::messages(), ends_so);
  if (positions.empty()) positions = history.positions(keys::messages(), begins_so);

  std::vector<IdMatch> meanings;
  for (const auto position : positions) {
    const auto sent = history.fact<MessageSent>(position, Reading::typed_fields);
    meanings.push_back({.id = sent.message.str(), .fleet = sent.fleet});
  }
  std::ranges::reverse(meanings);
  return meanings;
}

FleetId fleet_behind(const History& history, const Origin& origin) {
  if (origin.fleet != nullptr) return *origin.fleet;
  const auto attempt = history.known(keys::attempt(AttemptId{std::string{origin.id}}));
  return fleet_of(history, attempt.agent).value_or(FleetId{});
}

}  // namespace

std::vector<IdMatch> with_short_id(const History& history, IdKind id_kind, std::string_view word) {
  if (!is_short_id(word)) return {};
  if (id_kind == IdKind::message) return messages_with(history, word);
  std::vector<IdMatch> meanings;
  for (const auto position : history.positions(short_ids(id_kind, word))) {
    const auto event = history.event_at(position);
    if (const auto origin = event ? origin_in(event->body) : std::nullopt)
      meanings.push_back({.id = std::string{origin->id}, .fleet = fleet_behind(history, *origin)});
  }
  if (id_kind == IdKind::fleet) {
    for (const auto& sent : history.all(threads(word))) {
      if (!history.has(keys::fleet(sent.fleet)))
        meanings.push_back({.id = sent.fleet.str(), .fleet = sent.fleet});
    }
  }
  std::ranges::reverse(meanings);
  return meanings;
}

void for_each_labelled(const History& history, IdKind id_kind, std::string_view label,
                       const std::optional<FleetId>& fleet,
                       const std::function<bool(IdMatch)>& take) {
  const auto* within = fleet ? &*fleet : nullptr;
  if (id_kind == IdKind::agent) {
    history.last_that(labels<AgentSpawned>(id_kind, label, within),
                      [&](const AgentSpawned& worker) {
                        return !take({.id = worker.agent.str(), .fleet = worker.fleet});
                      });
  } else if (id_kind == IdKind::task) {
    history.last_that(labels<TaskAdded>(id_kind, label, within), [&](const TaskAdded& task) {
      return !take({.id = task.task.str(), .fleet = task.run});
    });
  }
}

std::optional<Event> first_event_in(const History& history, const Repository& repository) {
  const auto positions = history.positions(events_in(repository));
  return positions.empty() ? std::nullopt : history.event_at(positions.front());
}

void index_aliases(const Body& body, eventlog::IndexChanges& changes) {
  auto& added = changes.added;
  if (const auto origin = origin_in(body)) {
    if (const auto word = short_id_of(origin->id))
      added.push_back(short_ids(origin->id_kind, *word));
    if (!origin->label.empty()) {
      added.push_back(labels(origin->id_kind, origin->label, nullptr));
      added.push_back(labels(origin->id_kind, origin->label, origin->fleet));
    }
  }
  const auto* sent = std::get_if<MessageSent>(&body);
  if (const auto word = sent == nullptr ? std::nullopt : short_id_of(sent->fleet.str())) {
    const IndexKey thread{alias_tag, {"thread", *word, sent->fleet.str()}};
    changes.dropped.push_back(thread);
    added.push_back(thread);
  }
  const auto* created = std::get_if<FleetCreated>(&body);
  if (created != nullptr && created->repository) added.push_back(events_in(*created->repository));
  const auto* council = std::get_if<CouncilOpened>(&body);
  if (council != nullptr && council->repository) added.push_back(events_in(*council->repository));
}

}  // namespace meshledger::mesh
