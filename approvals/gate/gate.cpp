#include "approvals/gate/gate.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "approvals/gate/replay.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

Verdict judge_under(const ApprovalPolicy& policy, const CouncilEvidence& evidence, bool is_exact) {
  auto verdict = judge_council(evidence, policy);
  if (verdict.rejection || is_exact || policy.allows_rebase_and_squash) return verdict;
  return Verdict::against(
      "the same patch was approved in other commits, but the policy does not set "
      "allow_rebase_and_squash",
      "Merge the approved commits unchanged, or propose these commits.");
}

Verdict judge_under_previous(const std::string& policy, const CouncilEvidence& evidence,
                             bool is_exact) {
  try {
    auto verdict = judge_under(ApprovalPolicy::parse(policy), evidence, is_exact);
    if (verdict.rejection)
      verdict.rejection->reason.insert(
          0, "the change edits the policy, so it must satisfy the previous policy too, and there ");
    return verdict;
  } catch (const std::invalid_argument& fault) {
    return Verdict::against(fmt::format("the change edits the policy, so it must satisfy the "
                                        "previous policy too, which is invalid: {}",
                                        fault.what()),
                            "Give --policy a valid policy that lies outside the repository.");
  }
}

Rejection no_council_for(const git::Commit& commit) {
  if (commit.parents.size() <= 1) {
    return {.reason = "no council was found for this commit",
            .remedy = "Propose the commit with the tool open_ratification, and have it approved."};
  }
  return {
      .reason =
          "no council was found for this merge, which needs one because it has manual edits or "
          "more than two parents",
      .remedy = "Propose the merge itself, or redo it as a merge of two parents without edits."};
}

}  // namespace

GateDecisions Gate::judge_range(const git::CommitId& tip, const git::CommitId& base) const {
  const auto chain = commits_.first_parents(tip, {base});
  if (chain.empty()) return {judge_first(std::array{commits_.commit(tip)}, {})};
  return judge_chain(chain, {base});
}

GateDecisions Gate::judge_chain(Chain chain, const git::CommitIds& known) const {
  GateDecisions decisions;
  for (auto rest = chain; !rest.empty();)
    rest = rest.subspan(decisions.emplace_back(judge_first(rest, known)).commits.size());
  return decisions;
}

GateDecision Gate::judge_first(Chain chain, const git::CommitIds& known) const {
  const auto& commit = chain.front();
  auto matches = exact_matches(commit);
  if (matches.empty() && commits_.is_plain_merge(commit)) {
    GateDecision decision{.commits = {commit}, .is_plain_merge = true};
    judge_merged_commits(decision, commit.parents.back(), known, commit.parent());
    return decision;
  }
  if (matches.empty() || policy_.policy.allows_rebase_and_squash)
    std::ranges::move(patch_matches(chain, known), std::back_inserter(matches));
  if (matches.empty()) return {.commits = {commit}, .rejection = no_council_for(commit)};
  const auto position_of = [](const Match& match) { return match.change_council.position; };
  return judge_by(*std::ranges::max_element(matches, {}, position_of), chain, known);
}

GateDecision Gate::judge_by(const Match& match, Chain chain, const git::CommitIds& known) const {
  const auto& commit = chain.front();
  const auto& change = match.change_council.change;
  auto [approvers, rejection] = judge_match(match, commit, known);
  if (rejection) {
    rejection->reason.insert(
        0, fmt::format("council {}, on {}: ", short_form(match.change_council.council.str()),
                       describe(change)));
    return {.commits = {commit}, .rejection = std::move(rejection)};
  }
  using enum Approval::Fit;
  const auto rewritten = match.commits < change.commits ? squashed : rebased;
  const auto covered = chain.first(std::min(match.commits, chain.size()));
  GateDecision decision{.commits = {covered.begin(), covered.end()},
                        .approvals = {{.change_council = match.change_council,
                                       .fit = change.commit == commit.id ? exact : rewritten,
                                       .approvers = std::move(approvers)}}};
  // A range may start at a commit that was merged into it. The range's patch does not show that
  // commit's content, so the commit needs an approval of its own.
  if (match.start && match.start != commit.parent()) {
    if (const auto main = commits_.first_parent_of(commit.id, match.commits); main != match.start)
      judge_merged_commits(decision, *match.start, known, main);
  }
  return decision;
}

void Gate::judge_merged_commits(GateDecision& decision, const git::CommitId& side,
                                git::CommitIds known,
                                const std::optional<git::CommitId>& main) const {
  if (main) known.push_back(*main);
  for (auto& each : judge_chain(commits_.first_parents(side, known), known)) {
    if (each.rejection) {
      each.rejection->reason.insert(0, fmt::format("this merges in the unapproved commit {}: ",
                                                   short_commit(each.commits.front().id)));
      decision.rejection = std::move(each.rejection);
      decision.approvals.clear();
      return;
    }
    std::ranges::move(each.approvals, std::back_inserter(decision.approvals));
  }
}

std::vector<Gate::Match> Gate::exact_matches(const git::Commit& commit) const {
  std::vector<Match> matches;
  for (const auto& change_council : council_source_.on_commit(commit.id)) {
    const auto& base = change_council.change.base;
    const auto count =
        base && base != commit.parent() ? commits_.count_first_parents(commit.id, {*base}) : 1;
    if (change_council.change.tree == commit.tree && count > 0)
      matches.push_back({.change_council = change_council, .start = base, .commits = count});
  }
  return matches;
}

std::vector<Gate::Match> Gate::patch_matches(Chain chain, const git::CommitIds& known) const {
  std::set<std::size_t> lengths{1};
  if (!known.empty() && chain.size() <= limits::commits_per_change) lengths.insert(chain.size());
  auto matches = patch_matches(chain.front(), lengths);
  if (!matches.empty() || !policy_.policy.allows_rebase_and_squash) return matches;

  // A rebase may have changed the number of commits, so each possible length is tried.
  const auto longest = known.empty() ? limits::regrouped_commits
                                     : std::min(limits::regrouped_commits, chain.size() - 1);
  lengths.clear();
  for (std::size_t length = 2; length <= longest; ++length) lengths.insert(length);
  return patch_matches(chain.front(), lengths);
}

std::vector<Gate::Match> Gate::patch_matches(const git::Commit& commit,
                                             std::set<std::size_t> lengths) const {
  std::vector<Match> matches;
  // The loop adds only greater lengths to the set, so it reaches them too.
  for (const auto length : lengths) {
    const auto start = length == 1 ? commit.parent() : commits_.first_parent_of(commit.id, length);
    if (!start && length > 1) break;
    const auto patch = commits_.patch(start, commit.id);
    for (const auto& change_council : council_source_.on_patch(patch)) {
      const auto& change = change_council.change;
      if (change.commit == commit.id || !commits_.descends_from(commit.id, change.origin)) continue;
      // A council whose base contains this commit voted on applying the patch a second time.
      if (change.base && commits_.has(*change.base) &&
          commits_.descends_from(*change.base, commit.id))
        continue;
      if (change.patch == patch)
        matches.push_back({.change_council = change_council, .start = start, .commits = length});
      if (length == 1 && change.commits > 1) lengths.insert(change.commits);
    }
  }
  return matches;
}

Verdict Gate::judge_match(const Match& match, const git::Commit& commit,
                          const git::CommitIds& known) const {
  const auto evidence = council_source_.council_evidence_of(match.change_council);
  if (!evidence)
    return Verdict::against(evidence.refusal().message,
                            "Run `meshledger verify`, because the ledger may have been edited.");
  const bool is_exact = match.change_council.change.commit == commit.id;
  auto verdict = judge_under(policy_.policy, *evidence, is_exact);
  if (verdict.rejection) return verdict;
  if (auto rejection = check_fit(match, commit, known)) return {.rejection = std::move(rejection)};
  if (!match.start) return verdict;

  for (const auto& path : policy_.tracked_as) {
    const auto before = commits_.file_at(*match.start, path);
    if (!before || before == commits_.file_at(commit.id, path)) continue;
    verdict = judge_under_previous(*before, *evidence, is_exact);
    if (verdict.rejection) break;
  }
  return verdict;
}

std::optional<Rejection> Gate::check_fit(const Match& match, const git::Commit& commit,
                                         const git::CommitIds& known) const {
  const auto& change = match.change_council.change;
  if (change.commit == commit.id && commits_.patch(match.start, commit.id) != change.patch) {
    return Rejection{
        .reason = "the patch that the voters signed differs from this commit's real patch",
        .remedy = "Propose the commit again, so that the voters see what it changes."};
  }
  if (!match.start) return std::nullopt;
  if (overlaps_target(known, *match.start, commit)) {
    return Rejection{.reason =
                         "the approved range includes commits that the target already has, so the "
                         "voters could not see whether the change undoes them",
                     .remedy = "Propose the change again, with the target branch as 'base'."};
  }
  const auto entry = earlier_entry_of({.change = change, .start = *match.start, .end = commit.id},
                                      known, commits_);
  if (!entry) return std::nullopt;
  return Rejection{.reason = fmt::format("this change was already merged once, in commit {}, and "
                                         "an approval covers only one merge",
                                         short_commit(*entry)),
                   .remedy = "Put the change on top of the target branch, and propose it again."};
}

bool Gate::overlaps_target(const git::CommitIds& known, const git::CommitId& start,
                           const git::Commit& commit) const {
  if (known.empty() || commit.parents == git::CommitIds{start}) return false;
  auto excluded = known;
  excluded.push_back(start);
  return commits_.count_ancestors(commit.id, excluded) !=
         commits_.count_ancestors(commit.id, {start});
}

bool are_approved(const GateDecisions& decisions) {
  return std::ranges::none_of(
      decisions, [](const GateDecision& decision) { return decision.rejection.has_value(); });
}

}  // namespace meshledger::approvals
