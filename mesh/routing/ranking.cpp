#include "mesh/routing/ranking.hpp"

#include <algorithm>
#include <tuple>

#include "platform/formats/unicode.hpp"

namespace meshledger::mesh::advice {
namespace {

/// No score makes up for any of these.
Codes exclusion_codes(const Candidate& candidate, const Task& task) {
  using std::ranges::includes;
  if (!includes(candidate.quality_tags, task.quality_tags)) return {"QUALITY_TAG_MISMATCH"};

  Codes codes;
  const auto gate = [&codes](bool is_passed, std::string_view code) {
    if (!is_passed) codes.push_back(code);
  };
  gate(candidate.privacy <= task.privacy, "PRIVACY_MISMATCH");
  gate(candidate.locality <= task.locality, "LOCALITY_MISMATCH");
  gate(includes(candidate.policy_tags, task.policy_tags), "POLICY_MISMATCH");
  gate(includes(candidate.capabilities, task.required_capabilities), "CAPABILITY_MISSING");
  gate(!task.coordination || candidate.coordination_modes.contains(*task.coordination),
       "COORDINATION_MISMATCH");
  // An absent one is less than any other, so a task without a minimum admits all.
  gate(candidate.context_window >= task.least_context, "CONTEXT_INSUFFICIENT");
  if (codes.empty() && candidate.budget)
    gate(candidate.budget->utilization() < 1, "BUDGET_EXHAUSTED");
  return codes;
}

double fit_of(const Candidate& candidate, const Tags& preferred) {
  if (preferred.empty()) return 1;
  const auto granted = std::ranges::count_if(
      preferred, [&](const std::string& tag) { return candidate.capabilities.contains(tag); });
  return 0.85 + (static_cast<double>(granted) / static_cast<double>(preferred.size()) * 0.15);
}

void weigh_budget(const std::optional<Budget>& budget, Ranked& row) {
  if (budget) row.utilization = budget->utilization();
  if (!budget) {
    row.budget_status = "unmeasured";
    row.codes.emplace_back("BUDGET_UNMEASURED");
  } else if (budget->utilization() <= 0.6) {
    row.budget_status = "healthy";
  } else if (budget->utilization() < 0.8) {
    row.adjustment = 1 - ((budget->utilization() - 0.6) / 0.2 * 0.5);
    row.budget_status = "tapered";
    row.codes.emplace_back("BUDGET_TAPERED");
  } else {
    row.adjustment = 0.5;
    row.budget_status = "constrained";
    row.codes.emplace_back("BUDGET_CONSTRAINED");
  }
}

void weigh_reset(const std::optional<Budget>& budget, Time now, Ranked& row) {
  row.urgency = 0;
  if (!budget) {
    row.codes.emplace_back("RESET_BUDGET_UNMEASURED");
  } else if (!budget->window) {
    row.codes.emplace_back("RESET_WINDOW_MISSING");
  } else if (now < budget->window->start || now > budget->window->end) {
    row.codes.emplace_back("RESET_WINDOW_NOT_CURRENT");
  } else {
    const double unused = (budget->total - budget->used) / budget->total;
    const double nearness =
        1 - (FractionalTime::duration{budget->window->end - now} / reset_horizon);
    row.urgency = std::clamp(unused, 0.0, 1.0) * std::clamp(nearness, 0.0, 1.0);
    row.codes.emplace_back("RESET_WINDOW_CURRENT");
  }
}

}  // namespace

Ranking rank(const Task& task, std::span<const Candidate> candidates, std::optional<Time> now) {
  Ranking ranking;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const auto& candidate = candidates[index];
    if (auto codes = exclusion_codes(candidate, task); !codes.empty()) {
      ranking.excluded.push_back({.candidate = index, .codes = std::move(codes)});
      continue;
    }
    Ranked row{.candidate = index,
               .fit = fit_of(candidate, task.optional_capabilities),
               .outcomes = candidate.outcomes.value_or(TrackRecord{}).factor()};
    if (!candidate.outcomes) row.codes.emplace_back("OUTCOMES_UNMEASURED");
    weigh_budget(candidate.budget, row);
    if (now) weigh_reset(candidate.budget, *now, row);
    ranking.ranked.push_back(std::move(row));
  }
  const auto merit = [](const Ranked& row) {
    return std::tuple{row.score(), row.urgency, row.fit};
  };
  std::ranges::sort(ranking.ranked, [&](const Ranked& one, const Ranked& other) {
    if (merit(one) != merit(other)) return merit(one) > merit(other);
    return precedes_in_utf16(candidates[one.candidate].id, candidates[other.candidate].id);
  });
  return ranking;
}

}  // namespace meshledger::mesh::advice
