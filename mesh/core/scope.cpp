#include "mesh/core/scope.hpp"

#include <algorithm>

#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {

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
  return council ? council->repository : std::nullopt;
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
