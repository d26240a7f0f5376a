#include "mesh/budgets/accounts.hpp"

#include "mesh/runs/keys.hpp"

namespace meshledger::mesh {
namespace {

/// Walks from an attempt to those that caused it.
class AccountFinder {
 public:
  explicit AccountFinder(const History& history) : history_{history} {}

  void add(const AttemptQueued& attempt) {
    const auto queued = history_.last(keys::attempt(attempt.attempt));
    add_requester(attempt.requester, queued ? queued->position : history_.end());
    if (const auto first = history_.first(keys::tries(attempt.agent)))
      add_requester(first->requester, first->position);
    if (const auto agent = history_.last(keys::agent(attempt.agent)))
      accounts_.merge(accounts_of(history_, agent->fleet));
    if (const auto start = history_.last(keys::task_move(attempt.agent)))
      accounts_.insert(Account::of(start->task));
  }

  /// A worker that was woken for a turn acts on its waker's accounts, so the moment matters.
  void add_requester(const std::optional<AgentId>& worker, Position moment) {
    const auto start = worker ? history_.before(moment).last(keys::starts(*worker)) : std::nullopt;
    if (start && met_.insert(start->attempt).second) unvisited_.push_back(start->attempt);
  }

  Accounts finish() && {
    while (!unvisited_.empty()) {
      const auto attempt = history_.last(keys::attempt(unvisited_.back()));
      unvisited_.pop_back();
      if (attempt) add(*attempt);
    }
    return std::move(accounts_);
  }

 private:
  const History& history_;
  Accounts accounts_;
  std::set<AttemptId> met_;
  std::vector<AttemptId> unvisited_;
};

}  // namespace

Accounts accounts_of(const History& history, const FleetId& fleet) {
  const auto created = history.last(keys::fleet(fleet));
  if (!created) return {};
  Accounts accounts{Account::of(fleet)};
  if (created->repository) accounts.insert(Account::of(*created->repository));
  return accounts;
}

Accounts accounts_of(const History& history, const AgentId& worker) {
  AccountFinder finder{history};
  finder.add_requester(worker, history.end());
  return std::move(finder).finish();
}

Accounts accounts_of(const History& history, const AttemptQueued& attempt) {
  AccountFinder finder{history};
  finder.add(attempt);
  return std::move(finder).finish();
}

Accounts accounts_of(const History& history, const TaskAdded& task) {
  auto accounts = accounts_of(history, task.run);
  accounts.insert(Account::of(task.task));
  accounts.merge(accounts_of(history, task.author));
  return accounts;
}

std::optional<AgentId> sponsor_of(const History& history, const AgentId& agent) {
  const auto first = history.first(keys::tries(agent));
  return first ? first->requester : std::nullopt;
}

}  // namespace meshledger::mesh
