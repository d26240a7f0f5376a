#include "inspect/costs/destinations.hpp"

#include "mesh/budgets/accounts.hpp"
#include "mesh/budgets/stops.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/runs/graph.hpp"
#include "platform/git/checkout.hpp"
#include "projections/queries/landings.hpp"
#include "schema/limits.hpp"

namespace meshledger::inspect {
namespace {

Destination never_landed() {
  return {.key = "never_landed", .title = "failed, cancelled or discarded"};
}
Destination not_landed_yet() {
  return {.key = "not_landed_yet", .title = "under way, or waiting to land"};
}
Destination no_change() {
  return {.key = "no_change", .title = "finished, with no change of its own to land"};
}
Destination uncommitted_session() {
  return {.key = "session_not_landed",
          .title = "sessions' turns that are in no commit on the target"};
}
Destination untraced() {
  return {.key = "not_traced",
          .title = "sessions with no checkout here, or before the commits that were read",
          .kind = Destination::Kind::unknown};
}

std::optional<mesh::Landing> landed_under(const mesh::History& history, const auto& key) {
  const auto has_landed = [&](const auto& fact) {
    return mesh::Landing::known(history, fact.landing).stage() == LandingStage::landed;
  };
  const auto found = history.last_that(key, has_landed);
  return found ? std::optional{mesh::Landing::known(history, found->landing)} : std::nullopt;
}

/// What became of a worker's own work, if it has not landed.
Destination fate_of(const mesh::History& history, const AgentId& worker) {
  const auto ending = mesh::last_ending_of(history, worker);
  if (!ending || mesh::is_stopped_by_budget(history, worker)) return not_landed_yet();
  if (ending->status != AgentStatus::complete || history.has(mesh::keys::discarding(worker)))
    return never_landed();
  return ending->worktree && ending->worktree->changed_count > 0 ? not_landed_yet() : no_change();
}

}  // namespace

DestinationFinder::DestinationFinder(const mesh::History& history,
                                     const std::optional<LandedHistory>& landed, Time since)
    : history_{history} {
  if (landed) trace_commits(*landed, since);
}

void DestinationFinder::trace_commits(const LandedHistory& landed, Time since) {
  Attributor attributor{history_, landed.checkout};
  notes_.emplace(attributor.git());
  auto commits = git::lines_in(attributor.git()(
      {"rev-list", "--no-merges", fmt::format("--max-count={}", limits::commits_per_cost_report),
       fmt::format("--max-age={}", floor<std::chrono::seconds>(since).time_since_epoch().count()),
       landed.tip, "--"}));
  notes_->load(commits);
  const bool is_cut = commits.size() == limits::commits_per_cost_report;
  traced_since_ = is_cut ? (*notes_)[commits.back()].time : Time::min();
  std::erase_if(commits, [this](const auto& commit) {
    return history_.has(mesh::keys::landings_at(commit));
  });

  std::map<std::pair<AgentId, const CommitNote*>, Time> last_edits;
  for (const auto& line : attributor.lines_added_by(commits)) {
    if (!line.author.agent || line.commit == nullptr) continue;
    auto& last = last_edits[{*line.author.agent, line.commit}];
    last = std::max(last, line.author.edit != nullptr ? line.author.edit->time : line.commit->time);
  }
  for (const auto& [authorship, time] : last_edits) {
    const auto& [agent, commit] = authorship;
    commits_[agent].emplace(
        time, Destination{
                  .key = commit->id, .title = commit->subject, .kind = Destination::Kind::commit});
  }
}

Destination DestinationFinder::destination_of(const projections::CostRow& row) {
  if (!row.is_of_session) return destination_of_worker(row.agent);
  const auto began_at = row.turn_began_at.value_or(row.day);
  if (auto commit = traced_commit_of(row.agent, began_at)) return *std::move(commit);
  return began_at >= traced_since_ ? uncommitted_session() : untraced();
}

std::optional<Destination> DestinationFinder::traced_commit_of(const AgentId& agent,
                                                               Time time) const {
  const auto own = commits_.find(agent);
  if (own == commits_.end()) return std::nullopt;
  const auto first = own->second.lower_bound(time);
  return first == own->second.end() ? std::nullopt : std::optional{first->second};
}

/// A run lands as one change, which all of its workers have been paid for.
std::optional<Destination> DestinationFinder::queued_commit_of(const AgentId& worker) {
  auto landing = landed_under(history_, mesh::keys::landings_by(worker));
  const auto fleet = mesh::fleet_of(history_, worker).value_or(FleetId{}).str();
  if (!landing && !history_.has(mesh::keys::discarding(worker)))
    landing = landed_under(history_, mesh::keys::landings_of(fleet));
  // The reviewers of a person's branch have no author to go by.
  if (!landing) landing = landed_under(history_, mesh::keys::landing_waits(fleet));
  const auto work = mesh::last_worktree_of(history_, worker);
  if (!landing && work && work->commit != work->base)
    landing = landed_under(history_, mesh::keys::landings_of(work->commit));
  if (!landing || !landing->state.result) return std::nullopt;

  Destination commit{.key = *landing->state.result,
                     .title = projections::title_of(landing->terms),
                     .kind = Destination::Kind::commit};
  try {
    if (notes_) commit.title = (*notes_)[commit.key].subject;
  } catch (const git::GitError&) {
    return commit;  // A forge wrote it, and this clone has not fetched it.
  }
  return commit;
}

/// A reviewer, or a helper that wrote nothing of its own, shares the fate of whom it worked for.
Destination DestinationFinder::destination_of_worker(const AgentId& worker) {
  if (auto commit = queued_commit_of(worker)) return *std::move(commit);
  if (auto commit = traced_commit_of(worker, Time::min())) return *std::move(commit);
  const auto sponsor = mesh::sponsor_of(history_, worker);
  const auto work = mesh::last_worktree_of(history_, worker);
  const bool has_own_work = work && work->changed_count > 0;
  return sponsor && sponsor != worker && !has_own_work ? destination_of_worker(*sponsor)
                                                       : fate_of(history_, worker);
}

}  // namespace meshledger::inspect
