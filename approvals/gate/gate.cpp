#include "approvals/gate/gate.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "approvals/gate/change.hpp"
#include "approvals/proofs/evidence_views.hpp"

namespace meshledger::approvals {
namespace {

Verdict judge_under(const ApprovalPolicy& policy, const Outcome<CouncilEvidence>& evidence,
                    bool is_exact) {
  if (!evidence)
    return Verdict::against(evidence.refusal().message,
                            "Run `meshledger verify`, because the ledger may have been edited.");
  auto verdict = judge_council(*evidence, policy);
  if (verdict.rejection || is_exact || policy.allows_rebase_and_squash) return verdict;
  return Verdict::against(
      "the same patch was approved in other commits, but the policy does not set "
      "allow_rebase_and_squash",
      "Merge the approved commits unchanged, or propose these commits.");
}

Rejection no_council_for(const git::Commit& commit) {
  if (commit.parents.size() <= 1) {
    return {.reason = "no council was found for this commit",
            .remedy = "Propose it with `meshledger propose`, and have it approved."};
  }
  return {
      .reason =
          "no council was found for this merge, which needs one because it has manual edits or "
          "more than two parents",
      .remedy = "Propose the merge itself, or redo it as a merge of two parents without edits."};
}

/// Says why the policy asks more of this change than of others.
void name_rules(Rejection& rejection, const ApprovalPolicy& demands) {
  for (const auto& match : demands.matches) {
    // A merge's reason quotes that of the commit which it brings in.
    if (const auto clause = describe(match); rejection.reason.find(clause) == std::string::npos)
      rejection.reason += "; " + clause;
  }
}

}  // namespace

GateDecisions Gate::judge_range(const git::CommitId& tip, const git::CommitId& base) const {
  const auto chain = commits_.first_parents(tip, {base});
  if (chain.empty()) return {judge_arrived(std::array{commits_.commit(tip)}, 1)};
  Rest rest{.chain = chain, .together = chain.size()};
  aim_at(rest, base, tip);
  return judge_all(std::move(rest));
}

GateDecision Gate::judge_arrived(Chain chain, std::size_t together) const {
  return judge_first({.chain = chain, .together = together});
}

GateDecisions Gate::judge_all(Rest rest) const {
  GateDecisions decisions;
  while (!rest.chain.empty()) {
    const auto& decision = decisions.emplace_back(judge_first(rest));
    rest.chain = rest.chain.subspan(decision.commits.size());
    rest.is_below_rejection = decision.rejection && policy_.policy.needs_council();
  }
  return decisions;
}

GateDecision Gate::judge_first(const Rest& rest) const {
  auto decision = policy_.policy.needs_council() ? judge_by_councils(rest) : judge_by_paths(rest);
  if (!decision.rejection || !rest.is_below_rejection) check_tests(decision, rest);
  if (decision.rejection) {
    name_rules(*decision.rejection, decision.demands);
  } else {
    check_previous_policy(decision, rest);
  }
  return decision;
}

GateDecision Gate::judge_by_councils(const Rest& rest) const {
  const bool is_plain_merge = commits_.is_plain_merge(rest.chain.front());
  if (const auto match = council_on(rest, is_plain_merge)) return judge_by(*match, rest);
  return is_plain_merge ? judge_plain_merge(rest) : lacking_council(rest, 1);
}

std::optional<Match> Gate::council_on(const Rest& rest, bool is_plain_merge) const {
  const bool may_regroup = policy_.policy.allows_rebase_and_squash;
  auto matches = finder_.exact_matches(rest.chain.front());
  if (matches.empty() ? !is_plain_merge : may_regroup) {
    std::ranges::move(finder_.patch_matches(rest.chain, rest.known, may_regroup),
                      std::back_inserter(matches));
  }
  if (matches.empty()) return std::nullopt;
  const auto position_of = [](const Match& match) { return match.change_council.position; };
  return *std::ranges::max_element(matches, {}, position_of);
}

GateDecision Gate::lacking_council(const Rest& rest, std::size_t count) const {
  const auto& commit = rest.chain.front();
  const auto covered = rest.chain.first(count);
  GateDecision decision{.commits = {covered.begin(), covered.end()},
                        .demands = policy_.policy,
                        .rejection = no_council_for(commit)};
  if (rest.is_below_rejection || (!policy_.policy.has_checks() && policy_.policy.paths.empty()))
    return decision;
  // Say what else the change lacks, so that one answer lists all that is left to do.
  decision.start = finder_.arriving(rest.chain, rest.known, rest.together).start;
  decision.demands = demands_from(decision.start, rest);
  add_reviews(decision,
              reviews_of(commits_.patch(decision.start, commit.id), commit, std::nullopt));
  return decision;
}

GateDecision Gate::judge_by(const Match& match, const Rest& rest) const {
  const auto& commit = rest.chain.front();
  const auto& [change_council, extent] = match;
  const auto& change = change_council.change;
  const bool is_exact = change.commit == commit.id;
  const auto evidence = evidence_source_.council_evidence_of(change_council);
  const auto demands = demands_from(extent.start, rest);
  auto [approvers, rejection] = judge_under(demands, evidence, is_exact);
  if (!rejection) rejection = finder_.check_fit(match, commit, rest.known);

  GateDecision decision{.commits = {commit}, .start = extent.start, .demands = demands};
  if (rejection) {
    rejection->reason.insert(
        0, fmt::format("council {}, on {}: ", short_form(change_council.council.str()),
                       describe(change)));
    decision.rejection = std::move(rejection);
  } else {
    decision = covering(extent, rest, demands);
  }
  if (!decision.rejection) {
    using enum Approval::Fit;
    const auto rewritten = extent.commits < change.commits ? squashed : rebased;
    decision.approvals.insert(decision.approvals.begin(), {.change_council = change_council,
                                                           .fit = is_exact ? exact : rewritten,
                                                           .approvers = std::move(approvers)});
  }
  const auto reviews = reviews_of(
      change.patch, commit, evidence ? std::optional{evidence->message().sender} : std::nullopt);
  add_reviews(decision, reviews);
  return decision;
}

GateDecision Gate::judge_plain_merge(const Rest& rest) const {
  const auto& merge = rest.chain.front();
  GateDecision decision{.commits = {merge},
                        .start = merge.parent(),
                        .demands = demands_from(merge.parent(), rest),
                        .is_plain_merge = true};
  judge_merged_commits(decision, merge.parents.back(), rest, merge.parent());
  return decision;
}

GateDecision Gate::covering(const Extent& extent, const Rest& rest, ApprovalPolicy demands) const {
  const auto& commit = rest.chain.front();
  const auto covered = rest.chain.first(std::min(extent.commits, rest.chain.size()));
  GateDecision decision{.commits = {covered.begin(), covered.end()},
                        .start = extent.start,
                        .demands = std::move(demands)};
  // A range may start at a commit that was merged into it. The range's patch does not show that
  // commit's content, so the commit needs an approval of its own.
  if (extent.start && extent.start != commit.parent()) {
    if (const auto main = commits_.first_parent_of(commit.id, extent.commits); main != extent.start)
      judge_merged_commits(decision, *extent.start, rest, main);
  }
  return decision;
}

void Gate::judge_merged_commits(GateDecision& decision, const git::CommitId& side, const Rest& rest,
                                const std::optional<git::CommitId>& main) const {
  Rest merged{.chain = {}, .known = rest.known, .carried = rest.carried, .is_merged_in = true};
  if (main) aim_at(merged, *main, side);
  const auto chain = commits_.first_parents(side, merged.known);
  merged.chain = chain;
  merged.together = chain.size();
  for (auto& each : judge_all(std::move(merged))) {
    if (each.rejection) {
      each.rejection->reason.insert(0, fmt::format("this merges in the unapproved commit {}: ",
                                                   short_commit(each.commits.front().id)));
      decision.rejection = std::move(each.rejection);
      decision.approvals.clear();
      return;
    }
    std::ranges::move(each.approvals, std::back_inserter(decision.approvals));
    std::ranges::move(each.reviews, std::back_inserter(decision.reviews));
  }
}

Reviews Gate::reviews_of(const Digest& patch, const git::Commit& commit,
                         const std::optional<AgentId>& proposer) const {
  auto councils = evidence_source_.reviews_on(patch);
  std::map<git::CommitId, bool> is_ancestor;
  std::erase_if(councils, [&](const CouncilEvidence& review) {
    const auto* change = review.change();
    if (change == nullptr) return true;
    if (change->commit == commit.id) return false;
    // The same patch may do something else in another repository.
    const auto [origin, is_new] = is_ancestor.emplace(change->origin, false);
    if (is_new) origin->second = commits_.descends_from(commit.id, change->origin);
    return !origin->second;
  });
  return reviews_in(councils, proposer);
}

void Gate::add_reviews(GateDecision& decision, const Reviews& reviews) {
  add_to(decision.rejection, judge_reviews(reviews, decision.demands, decision.commits.front().id));
  decision.reviews.insert(decision.reviews.begin(), reviews.begin(), reviews.end());
}

void Gate::check_tests(GateDecision& decision, const Rest& rest) const {
  if (rest.is_merged_in) return;
  const auto& commit = rest.chain.front();
  TestStandard standard{
      .policy = decision.demands, .ledger = evidence_source_.ledger(), .own_key = policy_.own_key};
  std::set<git::CommitId> sources{rest.known.begin(), rest.known.end()};
  if (decision.start) sources.insert(*decision.start);
  if (decision.demands.tests.empty()) sources.clear();
  for (const auto& source : sources) {
    if (auto project = project_at(commits_, source))
      standard.projects.push_back(*std::move(project));
  }
  auto verdict = judge_tests(evidence_source_.test_runs_on(commit.tree), standard, commit.id);
  decision.tests = std::move(verdict.runs);
  add_to(decision.rejection, std::move(verdict.rejection));
}

void Gate::check_previous_policy(GateDecision& decision, const Rest& rest) const {
  const auto start = decision.start;
  if (!start || policy_.tracked_as.empty()) return;
  const auto edited = commits_.changed_files(start, rest.chain.front().id);
  for (const auto& path : policy_.tracked_as) {
    const auto before = std::ranges::count(edited, path.string()) > 0
                            ? commits_.file_at(*start, path)
                            : std::nullopt;
    if (!before) continue;
    constexpr std::string_view why =
        "the change edits the policy, so it must satisfy the previous policy too";
    PolicyFile previous{.policy = {}, .tracked_as = {}, .own_key = policy_.own_key};
    try {
      previous.policy = ApprovalPolicy::parse(*before);
    } catch (const std::invalid_argument& fault) {
      // The commits that a merge brings in have answered for their own edits.
      if (decision.is_plain_merge) continue;
      decision.rejection = {
          .reason = fmt::format("{}, which is invalid: {}", why, fault.what()),
          .remedy = "Give --policy a valid policy that lies outside the repository."};
      break;
    }
    const Gate gate{commits_, evidence_source_, previous};
    decision.rejection = decision.is_plain_merge ? gate.judge_tests_again(decision, rest)
                                                 : gate.judge_again(decision, rest);
    if (!decision.rejection) continue;
    decision.rejection->reason.insert(0, fmt::format("{}, and there ", why));
    break;
  }
  if (decision.rejection) decision.approvals.clear();
}

std::optional<Rejection> Gate::judge_tests_again(const GateDecision& decision,
                                                 const Rest& rest) const {
  GateDecision again{.start = decision.start, .demands = demands_from(decision.start, rest)};
  check_tests(again, rest);
  return again.rejection;
}

std::optional<Rejection> Gate::judge_again(GateDecision& decision, Rest rest) const {
  rest.chain = decision.commits;
  rest.together = rest.chain.size();
  const bool had_council = !decision.approvals.empty();
  for (auto& each : judge_all(std::move(rest))) {
    if (each.rejection) return each.rejection;
    if (!had_council) std::ranges::move(each.approvals, std::back_inserter(decision.approvals));
  }
  return std::nullopt;
}

bool are_approved(const GateDecisions& decisions) {
  return std::ranges::none_of(
      decisions, [](const GateDecision& decision) { return decision.rejection.has_value(); });
}

}  // namespace meshledger::approvals
