#include "workers/supervision/assignment.hpp"

#include <stdexcept>

#include "mesh/budgets/stops.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/graph.hpp"

namespace meshledger::workers {
namespace {

std::optional<Time> deadline_of(const mesh::History& history, const mesh::Task& task) {
  const auto own = task.state.deadline;
  const auto runs = mesh::deadline_of(history, task.terms.run);
  return own && runs ? std::min(own, runs) : std::max(own, runs);
}

/// Whether neither a retry nor a revision followed at once.
bool is_final(const mesh::History& history, const mesh::Fact<AttemptEnded>& ending) {
  const auto next = history.first(mesh::keys::tries(ending.agent), ending.position);
  return !next || next->time != ending.time;
}

std::optional<Time> start_of_work(const mesh::History& history, const AgentId& agent) {
  std::optional<Time> began;
  for (const auto& attempt : history.all(mesh::keys::tries(agent))) {
    const auto start = history.last(mesh::keys::start(attempt.attempt));
    if (start && !began) began = start->time;
    const auto ending = history.last(mesh::keys::ending(attempt.attempt));
    if (ending && (ending->usage_limit || is_final(history, *ending))) began.reset();
  }
  return began;
}

bool was_stopped_by_budget(const mesh::History& history, const AgentId& agent) {
  const auto stop = mesh::last_budget_stop_of(history, agent);
  return stop && !history.first(mesh::keys::revisions(agent), stop->position);
}

}  // namespace

Assignment Assignment::load(const eventlog::Log& log, const AttemptId& attempt) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto start = history.last(mesh::keys::start(attempt));
  if (!start) throw std::runtime_error{fmt::format("the log has no started attempt {}", attempt)};

  const auto queued = history.known(mesh::keys::attempt(attempt));
  const auto tries = history.all(mesh::keys::tries(start->agent));
  const auto earlier = queued.number > 1
                           ? history.last(mesh::keys::ending(tries.at(queued.number - 2).attempt),
                                          Reading::with_text)
                           : std::nullopt;
  const auto task =
      queued.turn ? std::nullopt : mesh::Task::of_worker(history, start->agent, Reading::with_text);
  const AttemptFolder folder{log.folder(), attempt};
  return {.agent = history.known(mesh::keys::agent(start->agent), Reading::with_text),
          .attempt = queued,
          .start = *start,
          .task_started_at = start_of_work(history, start->agent).value_or(start->time),
          .earlier_error =
              std::string{earlier && earlier->error && !earlier->failure ? earlier->error->content()
                                                                         : ""},
          .revision = queued.turn
                          ? std::nullopt
                          : history.last(mesh::keys::revisions(start->agent), Reading::with_text),
          .earlier_work = mesh::last_worktree_of(history, start->agent),
          .is_resumed = !queued.turn && was_stopped_by_budget(history, start->agent),
          .task = task,
          .task_deadline = task ? deadline_of(history, *task) : std::nullopt,
          .ledger = log.folder(),
          .folder = folder,
          .token = folder.read_token(),
          .secrets = folder.read_secrets()};
}

}  // namespace meshledger::workers
