#include "landing/authors.hpp"

#include "landing/codes.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/graph.hpp"

namespace meshledger::landing {
namespace {

/// Those of a run that were achieved, and that nobody has landed or discarded on their own.
std::vector<AgentId> workers_to_land(const mesh::History& history, const LandingQueued& terms) {
  if (terms.agent) return {*terms.agent};
  if (!terms.run) return {};
  auto workers = writers_of(history, *terms.run);
  std::erase_if(workers, [&](const AgentId& worker) {
    const auto task = mesh::Task::known(history, history.known(mesh::keys::task_move(worker)).task);
    const auto earlier = history.last(mesh::keys::landings_by(worker));
    const bool is_ours = earlier && earlier->landing == terms.landing;
    return task.phase() != TaskPhase::completed || task.has_failed() ||
           (!is_ours && mesh::check_unsettled(history, worker));
  });
  return workers;
}

std::optional<Refusal> check_achieved(const mesh::History& history, const RunId& id) {
  const auto run = mesh::Run::known(history, id);
  const auto achieved = mesh::headcount_of(history, run.graph).completed;
  const auto needed = history.known(mesh::keys::graph(run.graph))
                          .quorum.value_or(mesh::size_of(history, run.graph));
  if (run.status == RunStatus::completed || achieved >= needed) return std::nullopt;
  return refuse(codes::work_failed,
                "the run achieved {} of the {} tasks that it needed. To land one task's work, give "
                "its key to `meshledger land`",
                achieved, needed);
}

Outcome<WorktreeState> finished_work_of(const mesh::History& history, const AgentId& worker) {
  const auto name = short_form(worker.str());
  const auto ending = mesh::last_ending_of(history, worker, Reading::with_text);
  if (ending && ending->stopped_reason == StoppedReason::budget_exhausted && ending->error)
    return refuse(codes::work_failed, "agent {} did not finish: {}", name,
                  ending->error->content());
  if (!ending || ending->status != AgentStatus::complete || !ending->worktree) {
    const auto code = ending && ending->failure == FailureKind::tests_failed ? Refusal::tests_failed
                                                                             : codes::work_failed;
    return refuse(
        code,
        "agent {0} did not finish: {1}\nSend it back with `meshledger revise {0} TEXT`, or "
        "drop it with `meshledger discard {0}`",
        name, ending && ending->error ? ending->error->content() : "it was interrupted");
  }
  if (ending->worktree->has_uncommitted_changes) {
    return refuse(codes::work_failed,
                  "agent {} left work that is not committed, in {}. Commit it there, and land the "
                  "branch",
                  name, ending->worktree->path);
  }
  return *ending->worktree;
}

}  // namespace

std::vector<AgentId> writers_of(const mesh::History& history, const RunId& run) {
  std::vector<AgentId> workers;
  for (const auto& task :
       mesh::tasks_of(history, mesh::Run::known(history, run).graph, Reading::typed_fields)) {
    const auto& order = task.terms.worker;
    const auto& worker = task.state.agent;
    if (!order || !worker || order->isolation != Isolation::worktree) continue;
    if (const auto& id = *worker; history.has(mesh::keys::task_move(id))) workers.push_back(id);
  }
  return workers;
}

std::optional<std::string> first_base_of(const mesh::History& history, const AgentId& agent) {
  for (const auto& attempt : history.all(mesh::keys::tries(agent))) {
    const auto ending = history.last(mesh::keys::ending(attempt.attempt));
    if (ending && ending->worktree) return ending->worktree->base;
  }
  return std::nullopt;
}

std::optional<std::string> unfinished_work_of(const mesh::History& history,
                                              const LandingQueued& terms) {
  if (terms.run && mesh::is_active(mesh::Run::known(history, *terms.run).status))
    return terms.run->str();
  for (const auto& worker : workers_to_land(history, terms)) {
    if (!mesh::last_ending_of(history, worker)) return worker.str();
  }
  return std::nullopt;
}

Outcome<std::vector<Contribution>> authors_of(const mesh::History& history,
                                              const LandingQueued& terms) {
  if (auto refusal = terms.run ? check_achieved(history, *terms.run) : std::nullopt)
    return *refusal;
  std::vector<Contribution> authors;
  for (const auto& worker : workers_to_land(history, terms)) {
    const auto work = finished_work_of(history, worker);
    if (!work) return work.refusal();
    if (work->commit != first_base_of(history, worker))
      authors.push_back({.agent = worker, .commit = work->commit});
  }
  if (authors.empty() && !terms.commit) {
    return refuse(codes::nothing_to_land, "{}, so there is nothing to land",
                  terms.run ? "none of the run's tasks has work of its own left in a worktree"
                            : "the worker changed no file");
  }
  return authors;
}

}  // namespace meshledger::landing
