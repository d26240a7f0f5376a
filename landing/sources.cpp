#include "landing/sources.hpp"

#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/keys.hpp"
#include "platform/git/repository.hpp"
#include "workers/worktrees/merged.hpp"

namespace meshledger::landing {
namespace {

using Sources = std::vector<Source>;

std::optional<AgentId> worker_finished_with(const mesh::History& history,
                                            const git::CommitId& commit,
                                            const Repository& repository) {
  const auto ending = history.last_that(mesh::keys::endings_at(commit), [&](const auto& each) {
    const auto latest = mesh::last_ending_of(history, each.agent);
    return each.status == AgentStatus::complete && latest && latest->position == each.position &&
           !history.has(mesh::keys::discarding(each.agent)) &&
           mesh::repository_of(history, each.agent) == repository;
  });
  return ending ? std::optional{ending->agent} : std::nullopt;
}

Sources sources_in(const mesh::History& history, const FleetId& fleet) {
  if (history.has(mesh::keys::run(fleet))) return {{.run = fleet}};
  Sources sources;
  for (const auto& worker : history.all(mesh::keys::members(fleet))) {
    if (worker.isolation == Isolation::worktree && worker.access != FileAccess::read)
      sources.push_back({.agent = worker.agent});
  }
  return sources;
}

Outcome<Sources> workers_named(const std::string& word, const mesh::History& history,
                               const mesh::AddressBook& addresses) {
  const auto agent = addresses.agent(agent_named_by(word));
  if (!agent) return agent.refusal();
  if (history.has(mesh::keys::agent(*agent))) return Sources{{.agent = *agent}};
  if (const auto task = addresses.id_of(mesh::IdKind::task, word)) {
    const auto move = history.last(mesh::keys::moves(TaskId{*task}));
    if (move && move->agent) return Sources{{.agent = move->agent}};
  }
  const auto fleet = addresses.fleet(word);
  if (!fleet) return fleet.refusal();
  return sources_in(history, *fleet);
}

}  // namespace

Path lasting_checkout_of(const Path& directory) {
  const auto main = git::main_worktree_of(directory);
  return main && git::top_of(*main) == main ? *main : git::top_of(directory).value_or(directory);
}

std::string agent_named_by(const std::string& word) {
  return word.starts_with(workers::agent_branch_prefix) ? word.substr(word.rfind('-') + 1) : word;
}

Revision Revision::of(const git::Refs& refs, std::string word) {
  Revision revision{.word = std::move(word)};
  try {
    revision.commit = refs.resolve(revision.word);
    if (const auto branch = refs.branch_named(revision.word); branch && !branch->is_remote())
      revision.branch = branch->name();
  } catch (const std::invalid_argument& fault) {
    revision.fault = fault.what();
  }
  return revision;
}

Outcome<Sources> sources_named(const Revision& revision, const mesh::History& history,
                               const mesh::AddressBook& addresses, const Repository& repository) {
  if (const auto& commit = revision.commit) {
    if (auto worker = worker_finished_with(history, *commit, repository))
      return Sources{{.agent = std::move(worker)}};
    return Sources{{.commit = commit, .branch = revision.branch}};
  }
  auto sources = workers_named(revision.word, history, addresses);
  if (!sources) return refuse(Refusal::invalid_argument, "the name {}", sources.refusal().message);
  if (sources->empty()) {
    return refuse(Refusal::invalid_argument, "{}. Nor is it a run, or a worker with a worktree",
                  revision.fault);
  }
  const auto& first = sources->front();
  const auto home = first.run ? mesh::repository_of(history, *first.run)
                              : mesh::repository_of(history, first.agent.value_or(AgentId{}));
  if (home && home != repository) {
    return refuse(Refusal::invalid_argument,
                  "'{}' is another repository's work; run the command there", revision.word);
  }
  return sources;
}

}  // namespace meshledger::landing
