#include "mcp/tools/routing/recommendation.hpp"

#include <algorithm>

namespace meshledger::mcp::advice {
namespace {

std::string_view agreement_of(const Json& requested, const Json& observed) {
  if (requested.is_null()) return "not_requested";
  if (observed.is_null()) return "unobserved";
  const auto is_observed = [&](const auto& claim) {
    return is_same_json(member_of(observed, claim.first), claim.second);
  };
  return std::ranges::all_of(as_object(requested), is_observed) ? "claim_match" : "claim_mismatch";
}

JsonObject identity_of(const Json& candidate) {
  const auto& requested = member_of(candidate, "requested_identity");
  const auto& observed = member_of(candidate, "observed_identity");
  JsonObject identity;
  if (!requested.is_null()) set_member(identity, "requested", requested);
  if (!observed.is_null()) set_member(identity, "observed", observed);
  return object_of({{"evidence_only", true}, {"status", agreement_of(requested, observed)}},
                   std::move(identity));
}

}  // namespace

InputSchema recommendation_input() {
  using namespace schemas;
  return closed({required("task", task_schema(), "What the work needs."),
                 required("candidates", candidates_with(evidence_properties()),
                          "Where the work could run."),
                 optional("top_n", integer(1, most_candidates), "How many to rank. By default, 1."),
                 optional("preference", preference_schema(),
                          "How to break ties. Without it, budget windows have no effect.")})
      .where("top_n", "must not exceed the number of candidates", [](Field input) {
        return input["top_n"].number() <= static_cast<double>(input["candidates"].items().size());
      });
}

JsonObject recommend(const Json& input) {
  const auto& candidates = input.at("candidates");
  const auto now = preferred_time_in(input);
  const auto ranking = rank(task_in(input.at("task")), candidates_in(candidates), now);

  auto advice = object_of({{"advisory", true}, {"effects", no_effects()}});
  if (now) {
    set_member(
        advice, "preference",
        object_of({{"horizon_ms", mesh::advice::reset_horizon.count()}, {"evidence_only", true}},
                  as_object(input.at("preference"))));
  }
  const auto most = Arguments{input}.find<std::size_t>("top_n").value_or(1);
  return object_of({{"ranked", ranked_rows(ranking, candidates, most)},
                    {"excluded", excluded_rows(ranking, candidates)}},
                   std::move(advice));
}

JsonArray ranked_rows(const mesh::advice::Ranking& ranking, const Json& candidates,
                      std::size_t most) {
  JsonArray rows;
  for (const auto& row : std::span{ranking.ranked}.first(std::min(most, ranking.ranked.size()))) {
    const auto& candidate = candidates.at(row.candidate);
    rows.emplace_back(object_of({{"candidate_id", candidate.at("candidate_id")},
                                 {"rank", rows.size() + 1},
                                 {"components", object_of({{"declared_fit", row.fit},
                                                           {"observed_outcomes", row.outcomes},
                                                           {"budget_adjustment", row.adjustment},
                                                           {"final_score", row.score()},
                                                           {"reset_urgency", row.urgency}})},
                                 {"budget", object_of({{"measured", row.utilization.has_value()},
                                                       {"status", row.budget_status},
                                                       {"utilization", row.utilization}})},
                                 {"identity", identity_of(candidate)},
                                 {"reason_codes", row.codes}}));
  }
  return rows;
}

JsonArray excluded_rows(const mesh::advice::Ranking& ranking, const Json& candidates) {
  JsonArray rows;
  for (const auto& [candidate, codes] : ranking.excluded) {
    rows.emplace_back(object_of(
        {{"candidate_id", candidates.at(candidate).at("candidate_id")}, {"reason_codes", codes}}));
  }
  return rows;
}

}  // namespace meshledger::mcp::advice
