#include "landing/discard.hpp"

#include "landing/conclusion.hpp"
#include "landing/target_branch.hpp"
#include "mesh/attempts/rules.hpp"
#include "mesh/core/requests.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/rules.hpp"
#include "platform/git/branches.hpp"
#include "workers/testing/snapshot.hpp"
#include "workers/worktrees/removal.hpp"

namespace meshledger::landing {
namespace {

std::optional<Refusal> execute_as(eventlog::Log& log, const mesh::Caller& caller,
                                  const auto& command) {
  std::optional<Refusal> refusal;
  log.transact([&](eventlog::Batch& batch) {
    const auto accepted = mesh::execute(batch, caller, mesh::rule_for(command));
    refusal = accepted ? std::nullopt : std::optional{accepted.refusal()};
  });
  return refusal;
}

/// By its id, so that a later branch of the same name does not replace it.
void keep(const git::Git& git, const git::CommitId& commit) {
  git({"update-ref", "refs/meshledger-discarded/" + commit, commit});
}

/// The log comes before the deletion, so that nobody can revise or land what is about to go.
std::optional<Refusal> record_discard(eventlog::Log& log, const WorkDiscarded& discarded) {
  return execute_as(log, {.actor = Actor::the_operator()}, mesh::Discard{discarded});
}

}  // namespace

std::optional<Refusal> withdraw(eventlog::Log& log, const Environment& environment,
                                const mesh::Caller& caller, const LandingId& id) {
  if (auto refusal = execute_as(log, caller, mesh::WithdrawLanding{id})) return refusal;
  const auto landing = mesh::Landing::known(mesh::History{log.read()}, id);
  if (const auto& review = landing.state.review) {
    const mesh::StopAgents reviewers{
        mesh::members_besides(mesh::History{log.read()}, *review, everyone())};
    mesh::record(log, reviewers);
  }
  if (const Path directory = landing.terms.directory; exists(directory))
    git::Git{directory, environment, run_to_end}({"update-ref", "-d", holding_ref_of(id)});
  return std::nullopt;
}

bool has_left_work(const eventlog::Log& log, const Environment& environment, const Path& directory,
                   const AgentSpawned& agent) {
  const workers::Worktree worktree{log.folder(), agent, environment, run_to_end};
  const auto& checkout = worktree.checkout();
  return checkout.exists() || git::tip_of(checkout.git().in(directory), worktree.branch());
}

Outcome<WorkDiscarded> discard_worker(eventlog::Log& log, const Environment& environment,
                                      const Path& directory, const Repository& repository,
                                      const AgentId& id) {
  // What has landed stays so, and only the worktree that was kept for some leftover goes.
  const auto move = mesh::History{log.read()}.last(mesh::keys::landings_by(id));
  const bool is_leftover = move && move->stage == LandingStage::landed &&
                           exists(workers::Worktree::path_of(log.folder(), id));
  if (auto refusal =
          is_leftover ? std::nullopt : mesh::check_unsettled(mesh::History{log.read()}, id))
    return *refusal;
  const workers::Worktree worktree{log.folder(),
                                   mesh::History{log.read()}.known(mesh::keys::agent(id)),
                                   environment, run_to_end};
  const auto& checkout = worktree.checkout();
  if (!checkout.exists()) {
    const auto git = checkout.git().in(directory);
    const auto tip = git::tip_of(git, worktree.branch());
    if (!tip)
      return refuse(Refusal::wrong_status, "agent {} has neither a worktree nor a branch here",
                    short_form(id.str()));
    worktree.forget_deleted_folder(git);
    return discard_branch(
        log, environment, directory,
        {.repository = repository, .branch = worktree.branch(), .commit = *tip, .agent = id});
  }
  const workers::WorktreeRemoval removal{worktree};
  const WorkDiscarded discarded{.repository = repository,
                                .branch = worktree.branch(),
                                .commit = workers::snapshot_of(checkout.top(), environment)
                                              .value_or(checkout.git()({"rev-parse", "HEAD"})),
                                .agent = id};
  keep(checkout.git(), discarded.commit);
  // The worker may have left its branch.
  if (const auto tip = git::tip_of(checkout.git(), worktree.branch())) keep(checkout.git(), *tip);
  if (auto refusal = is_leftover ? std::nullopt : record_discard(log, discarded)) return *refusal;
  removal.remove_folder();
  removal.delete_branch();
  return discarded;
}

Outcome<WorkDiscarded> discard_branch(eventlog::Log& log, const Environment& environment,
                                      const Path& directory, const WorkDiscarded& branch) {
  const git::Git git{directory, environment, run_to_end};
  const auto ref = "refs/heads/" + branch.branch;
  if (const auto top = git::checkout_of(git, branch.branch)) {
    return refuse(Refusal::wrong_status,
                  "{} is checked out in {}; switch to another branch there first", branch.branch,
                  top->string());
  }
  if (is_being_rebased(directory, ref))
    return refuse(Refusal::wrong_status, "{} is being rebased; finish or abort that first",
                  branch.branch);
  keep(git, branch.commit);
  if (auto refusal = record_discard(log, branch)) return *refusal;
  git({"update-ref", "-d", ref, branch.commit});
  return branch;
}

}  // namespace meshledger::landing
