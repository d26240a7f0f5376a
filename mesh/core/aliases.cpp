#include "mesh/core/aliases.hpp"

#include <algorithm>

#include "mesh/fleets/fleet.hpp"

namespace meshledger::mesh {
namespace {

namespace tags {

const Tag<Body> short_ids{'a', 's'};
const Tag<AgentSpawned> workers_in_role{'a', 'w'};
const Tag<TaskAdded> tasks_with_key{'a', 't'};
const Tag<Body> events_in{'a', 'r'};
const PresentTag<MessageSent> threads{'8'};

}  // namespace tags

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

/// An id's kind, as the first part of a key.
std::string part_for(IdKind id_kind) { return {static_cast<char>(id_kind)}; }

Key<Body> short_ids(IdKind id_kind, std::string_view word) {
  return {tags::short_ids, {part_for(id_kind), word}};
}

/// A null `fleet` stands for any fleet.
template <class Kind>
Key<Kind> labels(const Tag<Kind>& tag, std::string_view label, const FleetId* fleet) {
  if (fleet == nullptr) return {tag, {"", label}};
  return {tag, {"in", fleet->str(), label}};
}

template <class Kind>
void add_labels(const Tag<Kind>& tag, const Origin& origin, eventlog::IndexChanges& changes) {
  if (origin.label.empty()) return;
  changes.added.push_back(labels(tag, origin.label, nullptr));
  changes.added.push_back(labels(tag, origin.label, origin.fleet));
}

/// The last message of each fleet with this short id. Messages may name one that was never created.
PresentKey<MessageSent> threads(std::string_view word) { return {tags::threads, {word}}; }

Key<Body> events_in(const Repository& repository) { return {tags::events_in, {repository.str()}}; }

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

std::vector<IdMatch> with_short_id(const Present& present, IdKind id_kind, std::string_view word) {
  if (!is_short_id(word)) return {};
  if (id_kind == IdKind::message) return messages_with(present, word);
  std::vector<IdMatch> meanings;
  for (const auto position : present.positions(short_ids(id_kind, word))) {
    const auto event = present.event_at(position);
    if (const auto origin = event ? origin_in(event->body) : std::nullopt)
      meanings.push_back({.id = std::string{origin->id}, .fleet = fleet_behind(present, *origin)});
  }
  if (id_kind == IdKind::fleet) {
    for (const auto& sent : present.all(threads(word))) {
      if (!present.has(keys::fleet(sent.fleet)))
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
    history.last_that(labels(tags::workers_in_role, label, within),
                      [&](const AgentSpawned& worker) {
                        return !take({.id = worker.agent.str(), .fleet = worker.fleet});
                      });
  } else if (id_kind == IdKind::task) {
    history.last_that(labels(tags::tasks_with_key, label, within), [&](const TaskAdded& task) {
      return !take({.id = task.task.str(), .fleet = task.run});
    });
  }
}

std::optional<Event> first_event_in(const History& history, const Repository& repository) {
  return history.first_event(events_in(repository));
}

void index_aliases(const Body& body, eventlog::IndexChanges& changes) {
  auto& added = changes.added;
  if (const auto origin = origin_in(body)) {
    if (const auto word = short_id_of(origin->id))
      added.push_back(short_ids(origin->id_kind, *word));
    if (origin->id_kind == IdKind::agent) add_labels(tags::workers_in_role, *origin, changes);
    if (origin->id_kind == IdKind::task) add_labels(tags::tasks_with_key, *origin, changes);
  }
  const auto* sent = std::get_if<MessageSent>(&body);
  if (const auto word = sent == nullptr ? std::nullopt : short_id_of(sent->fleet.str())) {
    const PresentKey thread{tags::threads, {*word, sent->fleet.str()}};
    changes.dropped.push_back(thread);
    added.push_back(thread);
  }
  const auto* created = std::get_if<FleetCreated>(&body);
  if (created != nullptr && created->repository) added.push_back(events_in(*created->repository));
  const auto* council = std::get_if<CouncilOpened>(&body);
  if (council != nullptr && council->repository) added.push_back(events_in(*council->repository));
  if (const auto* note = std::get_if<RepositoryNoted>(&body))
    added.push_back(events_in(note->repository));
}

}  // namespace meshledger::mesh
