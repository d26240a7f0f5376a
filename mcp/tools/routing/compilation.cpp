#include "mcp/tools/routing/compilation.hpp"

namespace meshledger::mcp::advice {
namespace {

using namespace schemas;

constexpr std::string_view compiler_version = "meshfleet.route-candidates.v0.1";

bool is_spent(Field budget) {
  return budget.is_present() && budget["used"].number() >= budget["total"].number();
}

mesh::advice::Codes diagnosis_of(Field observation) {
  if (observation.json().is_null()) return {"OBSERVATION_MISSING", "BUDGET_UNMEASURED"};
  if (observation["confidence"] == "assumed") return {"OBSERVATION_ASSUMED", "BUDGET_UNMEASURED"};
  if (!observation["budget"].is_present()) return {"BUDGET_UNMEASURED"};
  if (is_spent(observation["budget"])) return {"BUDGET_EXHAUSTED_EVIDENCE"};
  return {};
}

JsonObject joined(const Json& declared, const Json& observation) {
  const auto& budget = member_of(observation, "budget");
  auto candidate = picked(declared, {"candidate_id", "capabilities", "privacy", "locality"});
  set_member(
      candidate, "budget",
      picked(budget, {"used", "total", "window"}, object_of({{"measured", !budget.is_null()}})));
  candidate = picked(declared,
                     {"coordination_modes", "policy_tags", "context_window", "requested_identity"},
                     std::move(candidate));
  return picked(observation, {"observed_outcomes", "observed_identity"}, std::move(candidate));
}

}  // namespace

Property observations_property() {
  using enum InputSchema::Sign;
  auto budget =
      closed({required("used", number(not_negative), ""), required("total", number(positive), ""),
              optional("window", window_schema(), "")});
  auto observation =
      closed({required("candidate_id", short_name(), "The candidate that was observed."),
              required("status", one_of({"green", "degraded", "exhausted"}),
                       "The candidate's state. It is validated, and left out of the result."),
              required("confidence", one_of({"measured", "assumed"}),
                       "How reliable the observation is."),
              optional("budget", std::move(budget), "How much of the candidate's budget is spent.")
                  .when("confidence", "measured"),
              outcomes_property().when("confidence", "measured"),
              observed_identity_property().when("confidence", "measured")})
          .where("confidence", "must be measured if status is exhausted",
                 [](Field seen) {
                   return seen["confidence"] == "measured" || seen["status"] != "exhausted";
                 })
          .where("budget", "must have used at or above total exactly if status is exhausted",
                 [](Field seen) {
                   return is_spent(seen["budget"]) == (seen["status"] == "exhausted");
                 });
  return optional("observations",
                  list_of(std::move(observation), 0, most_candidates).distinct("candidate_id"),
                  "At most one for each candidate.");
}

bool is_of_one_of(Field candidates, Field observation) {
  return !item_with(candidates.json(), "candidate_id", observation["candidate_id"].json())
              .is_null();
}

InputSchema compilation_input() {
  auto manifest = closed(
      {required("version", one_of({compiler_version}), "The version of the manifest's format."),
       required("candidates", candidates_with({requested_identity_property()}),
                "Each candidate's declared properties.")});
  const auto is_declared = [](Field input, Field observation) {
    return is_of_one_of(input["manifest"]["candidates"], observation);
  };
  return closed({required("manifest", std::move(manifest), "The candidates."),
                 observations_property()})
      .naming_unknown_keys("input.{}")
      .where_each("observations", "candidate_id", "must name a candidate in the manifest",
                  is_declared);
}

JsonObject compile(const Json& input) {
  return compile(items_in(member_at(input, {"manifest", "candidates"})),
                 member_of(input, "observations"));
}

JsonObject compile(const JsonArray& candidates, const Json& observations) {
  JsonArray compiled;
  JsonArray diagnostics;
  for (const auto& candidate : sorted(candidates, "candidate_id")) {
    const auto& id = candidate.at("candidate_id");
    const auto& observation = item_with(observations, "candidate_id", id);
    compiled.emplace_back(joined(candidate, observation));
    diagnostics.emplace_back(
        object_of({{"candidate_id", id}, {"reason_codes", diagnosis_of(Field{observation})}}));
  }
  return object_of({{"compiler_version", compiler_version},
                    {"projection", true},
                    {"effects", no_effects()},
                    {"candidates", std::move(compiled)},
                    {"diagnostics", std::move(diagnostics)}});
}

}  // namespace meshledger::mcp::advice
