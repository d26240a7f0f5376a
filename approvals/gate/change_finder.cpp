#include "approvals/gate/change_finder.hpp"

#include <algorithm>
#include <ranges>

#include "approvals/gate/replay.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {

std::vector<Match> ChangeFinder::exact_matches(const git::Commit& commit) const {
  std::vector<Match> matches;
  for (const auto& change_council : evidence_source_.on_commit(commit.id)) {
    const auto& base = change_council.change.base;
    const auto count =
        base && base != commit.parent() ? commits_.count_first_parents(commit.id, {*base}) : 1;
    if (change_council.change.tree == commit.tree && count > 0)
      matches.push_back(
          {.change_council = change_council, .extent = {.start = base, .commits = count}});
  }
  return matches;
}

std::vector<Match> ChangeFinder::patch_matches(Chain chain, const git::CommitIds& known,
                                               bool may_regroup) const {
  std::set<std::size_t> lengths{1};
  if (!known.empty() && chain.size() <= limits::commits_per_change) lengths.insert(chain.size());
  auto matches = patch_matches(chain.front(), lengths);
  if (!matches.empty() || !may_regroup) return matches;

  // A rebase may have changed the number of commits, so each possible length is tried.
  const auto longest = known.empty() ? limits::regrouped_commits
                                     : std::min(limits::regrouped_commits, chain.size() - 1);
  lengths.clear();
  for (std::size_t length = 2; length <= longest; ++length) lengths.insert(length);
  return patch_matches(chain.front(), lengths);
}

std::vector<Match> ChangeFinder::patch_matches(const git::Commit& commit,
                                               std::set<std::size_t> lengths) const {
  std::vector<Match> matches;
  // The loop adds only greater lengths to the set, so it reaches them too.
  for (const auto length : lengths) {
    const auto start = length == 1 ? commit.parent() : commits_.first_parent_of(commit.id, length);
    if (!start && length > 1) break;
    const auto patch = commits_.patch(start, commit.id);
    for (const auto& change_council : evidence_source_.on_patch(patch)) {
      const auto& change = change_council.change;
      if (change.commit == commit.id || !commits_.descends_from(commit.id, change.origin)) continue;
      // A council whose base contains this commit voted on applying the patch a second time.
      if (change.base && commits_.has(*change.base) &&
          commits_.descends_from(*change.base, commit.id))
        continue;
      if (change.patch == patch)
        matches.push_back(
            {.change_council = change_council, .extent = {.start = start, .commits = length}});
      if (length == 1 && change.commits > 1) lengths.insert(change.commits);
    }
  }
  return matches;
}

std::optional<Rejection> ChangeFinder::check_fit(const Match& match, const git::Commit& commit,
                                                 const git::CommitIds& known) const {
  const auto& change = match.change_council.change;
  const auto& start = match.extent.start;
  if (change.commit == commit.id && commits_.patch(start, commit.id) != change.patch) {
    return Rejection{
        .reason = "the patch that the voters signed differs from this commit's real patch",
        .remedy = "Propose the commit again, so that the voters see what it changes."};
  }
  if (!start) return std::nullopt;
  if (overlaps_target(known, *start, commit)) {
    return Rejection{.reason =
                         "the approved range includes commits that the target already has, so the "
                         "voters could not see whether the change undoes them",
                     .remedy = "Propose the change again, with the target branch as 'base'."};
  }
  const auto entry =
      earlier_entry_of({.change = change, .start = *start, .end = commit.id}, known, commits_);
  if (!entry) return std::nullopt;
  return Rejection{.reason = fmt::format("this change was already merged once, in commit {}, and "
                                         "an approval covers only one merge",
                                         short_commit(*entry)),
                   .remedy = "Put the change on top of the target branch, and propose it again."};
}

bool ChangeFinder::overlaps_target(const git::CommitIds& known, const git::CommitId& start,
                                   const git::Commit& commit) const {
  if (known.empty() || commit.parents == git::CommitIds{start}) return false;
  auto excluded = known;
  excluded.push_back(start);
  return commits_.count_ancestors(commit.id, excluded) !=
         commits_.count_ancestors(commit.id, {start});
}

Extent ChangeFinder::arriving(Chain chain, const git::CommitIds& known,
                              std::size_t together) const {
  if (auto extent = landed(chain.front())) return *std::move(extent);
  const auto change = chain.first(count_above_landings(chain, together));
  const auto is_merge = [](const git::Commit& commit) { return commit.parents.size() > 1; };
  // A branch that has merged its target in begins where it last did so.
  if (!known.empty() && change.size() == chain.size() && std::ranges::any_of(change, is_merge))
    return {.start = commits_.merge_base(known.back(), chain.front().id), .commits = change.size()};
  return {.start = change.back().parent(), .commits = change.size()};
}

std::vector<Extent> ChangeFinder::reviewable(Chain chain, const git::CommitIds& known) const {
  const auto& commit = chain.front();
  std::vector<git::Commit> history;
  // Without a target, the chain may stop short of the change's start.
  if (known.empty() && chain.size() < limits::regrouped_commits) {
    const auto end = commits_.first_parent_of(commit.id, limits::regrouped_commits);
    history = commits_.first_parents(commit.id, end ? git::CommitIds{*end} : git::CommitIds{});
    chain = history;
  }
  auto longest = count_above_landings(chain, limits::regrouped_commits);
  if (const auto landing = landed(commit)) longest = std::min(longest, landing->commits);
  std::vector<Extent> extents;
  for (const auto& oldest : chain.first(longest))
    extents.push_back({.start = oldest.parent(), .commits = extents.size() + 1});
  return extents;
}

std::optional<Extent> ChangeFinder::landed(const git::Commit& commit) const {
  const auto moves = evidence_source_.landings_at(commit.id);
  for (const auto& move : moves | std::views::reverse) {
    const auto& onto = move.onto;
    if (move.stage != LandingStage::moving || !onto || onto == commit.id) continue;
    if (onto == commit.parent()) return Extent{.start = onto};
    if (commits_.descends_from(commit.id, *onto))
      return Extent{.start = onto, .commits = commits_.count_first_parents(commit.id, {*onto})};
  }
  return std::nullopt;
}

std::size_t ChangeFinder::count_above_landings(Chain chain, std::size_t most) const {
  std::size_t count = 1;
  while (count < std::min(most, chain.size()) &&
         evidence_source_.landings_at(chain[count].id).empty())
    ++count;
  return count;
}

}  // namespace meshledger::approvals
