#include "approvals/gate/audit.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "approvals/gate/arrivals.hpp"
#include "approvals/gate/policy_history.hpp"
#include "approvals/proofs/evidence_views.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

/// Removes the first `count` commits from the decisions.
void skip(GateDecisions& decisions, std::size_t count) {
  for (auto& decision : decisions) {
    auto& commits = decision.commits;
    const auto dropped = std::min(count, commits.size());
    commits.erase(commits.begin(), commits.begin() + static_cast<std::ptrdiff_t>(dropped));
    count -= dropped;
  }
  std::erase_if(decisions, [](const GateDecision& decision) { return decision.commits.empty(); });
}

class Auditor {
 public:
  Auditor(const std::string& revision, const git::Commits& commits,
          const EvidenceSource& evidence_source, const PolicyFile& policy, bool follows_policy)
      : commits_{commits},
        evidence_source_{evidence_source},
        policy_{policy},
        tip_{commits.refs().resolve(revision)},
        chain_{commits.first_parents(tip_, {})},
        policies_{commits, policy},
        follows_policy_{follows_policy} {
    if (follows_policy) policies_.follow(chain_);
    const auto& refs = commits.refs();
    auto branch = refs.branch_named(revision);
    if (!branch) branch = refs.main_branch();
    if (branch) branch_ = refs.as_pushed(*branch);
    arrivals_ =
        arrivals_of(chain_, branch_, branch ? refs.moves_of(branch_) : std::vector<git::Move>{});
  }

  GateDecisions judge_period(Time from, Time to, const Progress& progress) const {
    auto end = chain_.size();
    while (end > 0 && (chain_[end - 1].time < from || chain_[end - 1].time >= to)) --end;
    std::size_t later = 0;
    while (later < end && chain_[later].time >= to) ++later;
    // A range's council is found by the range's last commit, which may come after the period.
    const auto first = later - std::min<std::size_t>(later, limits::commits_per_change);
    const auto governed = std::clamp(count_under_policy(), first, end);

    GateDecisions decisions;
    for (auto next = first; next < governed;) {
      next += decisions.emplace_back(judge_on_arrival(next, governed)).commits.size();
      progress(next - first, governed - first);
    }
    const auto before = part(governed, end);
    decisions.push_back({.commits = {before.begin(), before.end()}, .is_before_policy = true});
    skip(decisions, later - first);
    return decisions;
  }

  GateDecisions judge_all_now() const {
    const auto end = count_under_policy();
    GateDecisions decisions;
    for (std::size_t first = 0; first < end; first += decisions.back().commits.size()) {
      const Gate gate{commits_, evidence_source_, policies_.at(first + 1).file};
      auto& decision = decisions.emplace_back(gate.judge_arrived(part(first, end), end - first));
      if (!decision.rejection) check_other_versions(decision, first, evidence_source_);
    }
    return decisions;
  }

  GateDecisions judge_commit(const git::CommitId& commit) const {
    const auto has_it = [&](const git::Commit& each) {
      return commits_.descends_from(each.id, commit);
    };
    // The branch's first commits, this many, have it in their history.
    const auto count =
        static_cast<std::size_t>(std::ranges::partition_point(chain_, has_it) - chain_.begin());
    const auto governed = count_under_policy();
    if (count > governed) return {{.commits = {commits_.commit(commit)}, .is_before_policy = true}};
    if (count > 0 && chain_[count - 1].id == commit) return {judge_on_arrival(count - 1, governed)};

    const auto& version = policies_.at(count);
    const auto& onto = chain_.at(count).id;
    GateDecisions decisions;
    if (count == 0) {
      decisions = Gate{commits_, evidence_source_, policy_}.judge_range(commit, onto);
    } else {
      const auto& merge = arrivals_[count - 1];
      const PastEvidenceSource past{evidence_source_,
                                    moment_of(merge, merge.latest.value_or(Time::max()))};
      decisions = Gate{commits_, past, version.file}.judge_range(commit, onto);
    }
    for (auto& decision : decisions) decision.policy_commit = version.commit;
    return decisions;
  }

 private:
  Chain part(std::size_t first, std::size_t end) const {
    return Chain{chain_}.subspan(first, end - first);
  }

  /// How many commits of the chain came after the commit that added the policy.
  std::size_t count_under_policy() const {
    std::optional<std::size_t> count;
    for (const auto& path : policy_.possible_paths()) {
      if (const auto start = start_of_policy(path, tip_))
        count = std::max(count.value_or(0), commits_.count_first_parents(tip_, {*start}));
    }
    return count.value_or(chain_.size());
  }

  /// The commit that added the policy. If the branch is merged into work that began before the
  /// policy, that work becomes the first parents, and the merge seems to add the policy. So the
  /// merged side's own start is preferred, if changes were already approved there.
  std::optional<git::CommitId> start_of_policy(const Path& path, const git::CommitId& tip) const {
    auto start = commits_.first_with(path, tip);
    if (!start) return std::nullopt;
    const auto merge = commits_.commit(*start);
    for (const auto& side : merge.parents | std::views::drop(1)) {
      auto earlier = start_of_policy(path, side);
      if (!earlier || earlier == side) continue;
      const auto* version = follows_policy_ ? policies_.in(*earlier) : nullptr;
      const Gate gate{commits_, evidence_source_, version != nullptr ? version->file : policy_};
      const auto has_approval = [](const GateDecision& decision) {
        return !decision.approvals.empty() || (!decision.rejection && !decision.is_plain_merge);
      };
      if (std::ranges::any_of(gate.judge_range(side, *earlier), has_approval)) return earlier;
    }
    return start;
  }

  GateDecision judge_on_arrival(std::size_t first, std::size_t end) const {
    const auto& arrival = arrivals_[first];
    GateDecision decision;
    std::optional<Time> newest;
    std::tie(decision, newest) = judge_at(arrival.latest.value_or(Time::max()), first, end);
    // The council or the test run that objects may have come after the commit arrived, so earlier
    // times are tried.
    while (decision.rejection && newest && *newest > arrival.earliest) {
      auto earlier = judge_at(*newest - Duration{1}, first, end);
      newest = earlier.second;
      if (!earlier.first.rejection) decision = std::move(earlier.first);
    }
    if (decision.rejection && !decision.later.empty())
      decision.rejection->reason.insert(0, "when the commit arrived: ");
    decision.arrived_by = arrival.latest;
    return decision;
  }

  PastEvidenceSource::Moment moment_of(const Arrival& arrival, Time time) const {
    // The reflog overrides the council's record, because the proposer's remote may be a fork.
    return {.time = time,
            .branch = branch_.name(),
            .absent_until = arrival.is_witnessed ? arrival.earliest : Time::min()};
  }

  /// The decision at `moment`, and the time of the newest council or test run that it considered.
  std::pair<GateDecision, std::optional<Time>> judge_at(Time moment, std::size_t first,
                                                        std::size_t end) const {
    const auto& arrival = arrivals_[first];
    const PastEvidenceSource past{evidence_source_, moment_of(arrival, moment)};
    const auto& version = policies_.at(first + 1);
    auto decision =
        Gate{commits_, past, version.file}.judge_arrived(part(first, end), arrival.together);
    decision.policy_commit = version.commit;
    leave_out_early_arrivals(decision, first);
    if (follows_policy_ && !decision.rejection) check_other_versions(decision, first, past);
    const auto newest = past.newest();
    // The gate never asks about a range's inner commits, which may have later councils too.
    for (const auto& commit : decision.commits) past.on_commit(commit.id);
    decision.later = past.later_councils();
    return {std::move(decision), newest};
  }

  /// The versions that a change must satisfy besides that of its last commit's parent: those of its
  /// other commits' parents, so that it cannot name its own approvers, and the one that it has
  /// displaced, so that it cannot go back to a time when they were listed.
  std::vector<const PolicyVersion*> other_versions(const GateDecision& decision,
                                                   std::size_t first) const {
    std::vector<const PolicyVersion*> versions;
    for (auto depth = first + 1; depth < first + decision.commits.size(); ++depth) {
      if (const auto* version = &policies_.at(depth + 1); version != &policies_.at(depth))
        versions.push_back(version);
    }
    const auto& displaced = arrivals_[first].displaced;
    if (displaced && commits_.descends_from(tip_, *displaced) &&
        !commits_.descends_from(chain_[first].id, *displaced)) {
      if (const auto* version = policies_.in(*displaced)) versions.push_back(version);
    }
    return versions;
  }

  void check_other_versions(GateDecision& decision, std::size_t first,
                            const EvidenceSource& past) const {
    for (const auto* version : other_versions(decision, first)) {
      decision.rejection = Gate{commits_, past, version->file}.judge_again(decision);
      if (!decision.rejection) continue;
      decision.rejection->reason.insert(
          0, fmt::format("it must also satisfy the policy of commit {}, and there ",
                         short_commit(version->commit.value_or(""))));
      decision.policy_commit = version->commit;
      decision.approvals.clear();
      return;
    }
  }

  /// When the change got the last thing that the policy asks for.
  static Time time_of_passing(const GateDecision& decision) {
    auto last = Time::min();
    if (!decision.approvals.empty()) {
      for (const auto& approver : decision.approvals.front().approvers)
        last = std::max(last, approver.second.time);
    }
    if (!decision.demands.tests.empty()) {
      for (const auto& run : decision.tests) last = std::max(last, run.time);
    }
    if (decision.demands.agent_reviews > 0) {
      for (const auto& review : decision.reviews) last = std::max(last, review.time);
    }
    return last;
  }

  /// A range's inner commits may have been pushed before the range was approved.
  void leave_out_early_arrivals(GateDecision& decision, std::size_t first) const {
    if (decision.commits.size() < 2) return;
    const auto is_early = [passed_at = time_of_passing(decision)](const Arrival& arrival) {
      return arrival.latest && *arrival.latest < passed_at;
    };
    std::size_t timely = 1;
    while (timely < decision.commits.size() && !is_early(arrivals_[first + timely])) ++timely;
    decision.commits.resize(timely);
  }

  const git::Commits& commits_;
  const EvidenceSource& evidence_source_;
  const PolicyFile& policy_;
  git::CommitId tip_;
  std::vector<git::Commit> chain_;
  PolicyHistory policies_;
  bool follows_policy_;
  /// Empty if none is known.
  git::Branch branch_;
  std::vector<Arrival> arrivals_;
};

}  // namespace

GateDecisions audit(const AuditScope& scope, const git::Commits& commits,
                    const EvidenceSource& evidence_source, const PolicyFile& policy,
                    const Progress& progress) {
  return Auditor{scope.revision, commits, evidence_source, policy, scope.follows_policy}
      .judge_period(scope.from, scope.to, progress);
}

GateDecisions judge_since_policy(const git::CommitId& tip, const git::Commits& commits,
                                 const EvidenceSource& evidence_source, const PolicyFile& policy) {
  return Auditor{tip, commits, evidence_source, policy, true}.judge_all_now();
}

GateDecisions audit_commit(const git::CommitId& commit, const std::string& branch,
                           const git::Commits& commits, const EvidenceSource& evidence_source,
                           const PolicyFile& policy) {
  return Auditor{branch, commits, evidence_source, policy, true}.judge_commit(commit);
}

}  // namespace meshledger::approvals
