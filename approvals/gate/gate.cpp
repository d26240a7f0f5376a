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

Outcome<Approvers> approvers_under(const ApprovalPolicy& policy, const CouncilEvidence& evidence,
                                   bool is_exact) {
  auto approvers = approvers_of(evidence, policy);
  if (!approvers || is_exact || policy.allows_rebase_and_squash) return approvers;
  return refuse(Refusal::unapproved,
                "it approved the same patch, but the policy does not set allow_rebase_and_squash");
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
    take_in(decision, commit.parents.back(), known, commit.parent());
    return decision;
  }
  if (matches.empty() || policy_.policy.allows_rebase_and_squash)
    std::ranges::move(patch_matches(chain, known), std::back_inserter(matches));
  if (matches.empty()) {
    return {
        .commits = {commit},
        .objection = commit.parents.size() > 1
                         ? "no council is on it, and it is not just what git makes of two parents"
                         : "no council is on it"};
  }
  const auto position_of = [](const Match& match) { return match.change_council.position; };
  return judge_by(*std::ranges::max_element(matches, {}, position_of), chain, known);
}

GateDecision Gate::judge_by(const Match& match, Chain chain, const git::CommitIds& known) const {
  const auto& commit = chain.front();
  const auto& change = match.change_council.change;
  auto approvers = approvers_of(match, commit, known);
  if (!approvers) {
    return {.commits = {commit},
            .objection =
                fmt::format("council {}, on {}: {}", short_form(match.change_council.council.str()),
                            describe(change), approvers.refusal().message)};
  }
  using enum Approval::Fit;
  const auto rewritten = match.commits < change.commits ? squashed : rebased;
  const auto covered = chain.first(std::min(match.commits, chain.size()));
  GateDecision decision{.commits = {covered.begin(), covered.end()},
                        .approvals = {{.change_council = match.change_council,
                                       .fit = change.commit == commit.id ? exact : rewritten,
                                       .approvers = std::move(*approvers)}}};
  // A range may start from a commit that was merged into it, whose content its patch does not show.
  if (match.start && match.start != commit.parent()) {
    if (const auto main = commits_.first_parent_of(commit.id, match.commits); main != match.start)
      take_in(decision, *match.start, known, main);
  }
  return decision;
}

void Gate::take_in(GateDecision& decision, const git::CommitId& side, git::CommitIds known,
                   const std::optional<git::CommitId>& main) const {
  if (main) known.push_back(*main);
  for (auto& each : judge_chain(commits_.first_parents(side, known), known)) {
    if (each.objection) {
      decision.objection = fmt::format("it brings in {}: {}", short_commit(each.commits.front().id),
                                       *each.objection);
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

  // A rebase may have regrouped the commits, and then only trying finds where they begin.
  const auto longest = known.empty() ? limits::regrouped_commits
                                     : std::min(limits::regrouped_commits, chain.size() - 1);
  lengths.clear();
  for (std::size_t length = 2; length <= longest; ++length) lengths.insert(length);
  return patch_matches(chain.front(), lengths);
}

std::vector<Gate::Match> Gate::patch_matches(const git::Commit& commit,
                                             std::set<std::size_t> lengths) const {
  std::vector<Match> matches;
  // The set grows as it is walked, but only ahead.
  for (const auto length : lengths) {
    const auto start = length == 1 ? commit.parent() : commits_.first_parent_of(commit.id, length);
    if (!start && length > 1) break;
    const auto patch = commits_.patch(start, commit.id);
    for (const auto& change_council : council_source_.on_patch(patch)) {
      const auto& change = change_council.change;
      if (change.commit == commit.id || !commits_.descends_from(commit.id, change.origin)) continue;
      // A council on doing it again says nothing of the first time.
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

Outcome<Approvers> Gate::approvers_of(const Match& match, const git::Commit& commit,
                                      const git::CommitIds& known) const {
  const auto evidence = council_source_.council_evidence_of(match.change_council);
  if (!evidence) return evidence.refusal();
  const bool is_exact = match.change_council.change.commit == commit.id;
  auto approvers = approvers_under(policy_.policy, *evidence, is_exact);
  if (!approvers) return approvers;
  if (const auto misfit = check_fit(match, commit, known))
    return refuse(Refusal::unapproved, "{}", *misfit);
  if (!match.start) return approvers;

  for (const auto& path : policy_.tracked_as) {
    const auto before = commits_.file_at(*match.start, path);
    if (!before || before == commits_.file_at(commit.id, path)) continue;
    try {
      approvers = approvers_under(ApprovalPolicy::parse(*before), *evidence, is_exact);
    } catch (const std::invalid_argument& fault) {
      approvers = refuse(Refusal::unapproved, "nothing passes: {}", fault.what());
    }
    if (!approvers) {
      return refuse(Refusal::unapproved, "the change edits the policy, and by the one before it {}",
                    approvers.refusal().message);
    }
  }
  return approvers;
}

std::optional<std::string> Gate::check_fit(const Match& match, const git::Commit& commit,
                                           const git::CommitIds& known) const {
  const auto& change = match.change_council.change;
  if (change.commit == commit.id && commits_.patch(match.start, commit.id) != change.patch)
    return "the patch that its voters signed is not the one that this commit has";
  if (!match.start) return std::nullopt;
  if (is_blind_to(known, *match.start, commit)) {
    return "its patch starts before commits that are there already, so it would not show their "
           "undoing; propose it again, with the target as 'base'";
  }
  const auto entry = earlier_entry_of({.change = change, .start = *match.start, .end = commit.id},
                                      known, commits_);
  if (!entry) return std::nullopt;
  return fmt::format(
      "its change has come in once already, with {}; propose it again, on top of the target",
      short_commit(*entry));
}

bool Gate::is_blind_to(const git::CommitIds& known, const git::CommitId& start,
                       const git::Commit& commit) const {
  if (known.empty() || commit.parents == git::CommitIds{start}) return false;
  auto excluded = known;
  excluded.push_back(start);
  return commits_.count_ancestors(commit.id, excluded) !=
         commits_.count_ancestors(commit.id, {start});
}

bool are_approved(const GateDecisions& decisions) {
  return std::ranges::none_of(
      decisions, [](const GateDecision& decision) { return decision.objection.has_value(); });
}

}  // namespace meshledger::approvals
