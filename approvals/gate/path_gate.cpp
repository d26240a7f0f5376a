// The part of the gate that goes by a change's files: what the policy asks for them, and which
// commits form a change where it asks for no council that could say so.

#include <algorithm>

#include "approvals/gate/change.hpp"
#include "approvals/gate/gate.hpp"

namespace meshledger::approvals {

GateDecision Gate::judge_by_paths(const Rest& rest) const {
  const auto whole = finder_.arriving(rest.chain, rest.known, rest.together);
  if (!policy_.policy.may_need_council()) return judge_without_council(whole, rest);
  const auto needs_council = [&](const Extent& extent) {
    return demands_from(extent.start, rest).needs_council();
  };

  const bool is_plain_merge = commits_.is_plain_merge(rest.chain.front());
  if (const auto match = council_on(rest, is_plain_merge); match && needs_council(match->extent)) {
    auto decision = judge_by(*match, rest);
    if (decision.rejection) {
      // Or the range's inner commits would each be asked for tests, which they do not need.
      const auto range = rest.chain.first(count_above_councils(rest, match->extent.commits));
      decision.commits.assign(range.begin(), range.end());
    }
    return decision;
  }
  if (!needs_council(whole)) return judge_without_council(whole, rest);
  if (is_plain_merge) return judge_plain_merge(rest);

  // The commits that need people may lie further down, and have had their council.
  const auto count = count_above_councils(rest, whole.commits);
  const Extent top{.start = rest.chain[count - 1].parent(), .commits = count};
  return count == whole.commits || needs_council(top) ? lacking_council(rest, count)
                                                      : judge_without_council(top, rest);
}

GateDecision Gate::judge_without_council(const Extent& whole, const Rest& rest) const {
  const auto& commit = rest.chain.front();
  const auto reviews_within = [&](const Extent& extent) {
    if (extent.start && finder_.overlaps_target(rest.known, *extent.start, commit))
      return Reviews{};
    return reviews_of(commits_.patch(extent.start, commit.id), commit, std::nullopt);
  };
  const auto decide = [&](const Extent& extent, const ApprovalPolicy& demands,
                          const Reviews& reviews) {
    auto decision = covering(extent, rest, demands);
    add_reviews(decision, reviews);
    return decision;
  };

  const auto demands = demands_from(whole.start, rest);
  const auto reviews = reviews_within(whole);
  if (count_approving(reviews) >= demands.agent_reviews) return decide(whole, demands, reviews);
  if (reviews.empty() && commits_.is_plain_merge(commit)) return judge_plain_merge(rest);
  for (const auto& part : finder_.reviewable(rest.chain, rest.known)) {
    if (part.start == whole.start) continue;
    const auto asked = demands_from(part.start, rest);
    const auto had = reviews_within(part);
    if (!asked.needs_council() && count_approving(had) >= asked.agent_reviews)
      return decide(part, asked, had);
  }
  return decide(whole, demands, reviews);
}

std::size_t Gate::count_above_councils(const Rest& rest, std::size_t most) const {
  auto below = rest;
  std::size_t count = 1;
  for (; count < std::min(most, rest.chain.size()); ++count) {
    below.chain = rest.chain.subspan(count);
    if (commits_.is_plain_merge(below.chain.front()) || council_on(below, false)) break;
  }
  return count;
}

ApprovalPolicy Gate::demands_from(const std::optional<git::CommitId>& start,
                                  const Rest& rest) const {
  if (policy_.policy.paths.empty()) return policy_.policy;
  const auto& commit = rest.chain.front();
  git::Commits::Files files;
  if (start && finder_.overlaps_target(rest.known, *start, commit)) {
    // From `start`, an edit of the target's and its undoing would cancel out.
    for (const auto& target : rest.known) {
      const auto fork = commits_.merge_base(target, commit.id).value_or(*start);
      std::ranges::move(commits_.changed_files(fork, commit.id), std::back_inserter(files));
    }
  } else {
    files = commits_.changed_files(start, commit.id);
  }
  files.insert(files.end(), rest.carried.begin(), rest.carried.end());

  const auto is_edited = [&](const Path& path) {
    return std::ranges::count(files, path.string()) > 0;
  };
  if (std::ranges::any_of(policy_.tracked_as, is_edited)) files.emplace_back(ApprovalPolicy::path);
  return policy_.policy.for_files(files);
}

void Gate::aim_at(Rest& rest, const git::CommitId& target, const git::CommitId& side) const {
  rest.known.push_back(target);
  if (!policy_.policy.paths.empty())
    std::ranges::move(carried_files(commits_, target, side), std::back_inserter(rest.carried));
}

}  // namespace meshledger::approvals
