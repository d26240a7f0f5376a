#include "mesh/core/scope.hpp"

#include <algorithm>

#include "mesh/core/event_indexer.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/replay/redecide.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {
namespace {

const Tag<RepositoryNoted> repository_note_tag{'e', 'n'};

Key<RepositoryNoted> repository_note(std::string_view subject) {
  return {repository_note_tag, {subject}};
}

std::optional<Repository> noted_for(const History& history, std::string_view subject) {
  const auto note = history.first(repository_note(subject));
  return note ? std::optional{note->repository} : std::nullopt;
}

}  // namespace

IndexChanges EventIndexer::operator()(const RepositoryNoted& event) const {
  return {.added = {repository_note(event.subject)}};
}

Decision Redecider::operator()(const RepositoryNoted& /*event*/) const { return out_of_place(); }

std::optional<Repository> repository_of(const History& history, const CouncilOpened& terms) {
  return terms.repository ? terms.repository : noted_for(history, terms.council.str());
}

std::optional<Repository> repository_of(const History& history, const TestsRan& run) {
  return noted_for(history, run.id.str());
}

std::optional<Repository> repository_of(const History& history, const FleetId& fleet) {
  const auto created = history.last(keys::fleet(fleet));
  return created ? created->repository : std::nullopt;
}

std::optional<Repository> repository_of(const History& history, const AgentId& agent) {
  const auto fleet = fleet_of(history, agent);
  return fleet ? repository_of(history, *fleet) : std::nullopt;
}

std::optional<Repository> repository_of(const History& history, const MessageSent& message) {
  auto found = repository_of(history, message.fleet);
  if (!found) found = repository_of(history, message.sender);
  if (!found && !message.recipients.empty())
    found = repository_of(history, message.recipients.front());
  if (found) return found;
  const auto council = history.last(keys::council(message.message));
  return council ? repository_of(history, *council) : std::nullopt;
}

Scope Scope::of(const History& history, const Caller& caller) {
  if (!caller.fleet) return {};
  return {.repositories = {repository_of(history, *caller.fleet)}, .reader = caller.actor.id};
}

Scope Scope::around(const std::optional<Repository>& repository) {
  return repository ? Scope{.repositories = {repository, std::nullopt}} : Scope{};
}

std::array<std::optional<Repository>, 2> Scope::pair() const {
  if (is_whole()) return {};
  return {repositories.front(), repositories.back()};
}

bool Scope::covers(const std::optional<Repository>& repository) const {
  return is_whole() || std::ranges::count(repositories, repository) > 0;
}

bool Scope::covers(const History& history, const MessageSent& message) const {
  if (is_whole()) return true;
  if (reader && (message.sender == *reader || std::ranges::count(message.recipients, *reader) > 0))
    return true;
  return covers(repository_of(history, message));
}

bool Scope::covers(const History& history, IdKind id_kind, const std::string& id) const {
  if (is_whole()) return true;
  const auto covers_message = [&](const MessageSent& sent) { return covers(history, sent); };
  switch (id_kind) {
    case IdKind::fleet: {
      const auto created = history.last(keys::fleet(FleetId{id}));
      return !created || covers(created->repository);
    }
    case IdKind::agent: {
      const auto fleet = fleet_of(history, AgentId{id});
      return !fleet || covers(history, IdKind::fleet, fleet->str());
    }
    case IdKind::attempt: {
      const auto attempt = history.last(keys::attempt(AttemptId{id}));
      return !attempt || covers(history, IdKind::agent, attempt->agent.str());
    }
    case IdKind::task: {
      const auto task = history.last(keys::task(TaskId{id}));
      return !task || (reader && task->assignee == reader) ||
             covers(history, IdKind::fleet, task->run.str());
    }
    case IdKind::message: {
      const auto sent = history.last(keys::message(MessageId{id}));
      return !sent || covers_message(*sent);
    }
    case IdKind::discussion:
      break;
  }
  const auto root = history.first(keys::turns(DiscussionId{id}));
  return root ? covers_message(*root)
              : std::ranges::all_of(imported_thread(history, DiscussionId{id}), covers_message);
}

}  // namespace meshledger::mesh
