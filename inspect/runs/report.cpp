#include "inspect/runs/report.hpp"

#include <algorithm>

#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::inspect {
namespace {

Text text_of(const Json& value) { return Text::seal(std::string{text_in(value)}); }

bool is_evidence(const Json& item) {
  const auto& reference = member_of(item, "reference");
  return item.is_object() && !stray_key_of(item.get_object(), {"claim", "reference"}) &&
         is_filled(member_of(item, "claim")) && (reference.is_null() || is_filled(reference));
}

std::optional<std::string> fault_in(const Json& json) {
  if (!json.is_object()) return "is not a JSON object";
  if (const auto key = stray_key_of(json.get_object(), {"reported_status", "summary", "evidence",
                                                        "output", "remaining_problems"}))
    return fmt::format("may not have '{}'", start_of(*key, limits::id_bytes));
  if (!state_named<ReportedStatus>(text_in(member_of(json, "reported_status"))))
    return "has no 'reported_status' of achieved, not_achieved or blocked";
  if (!is_filled(member_of(json, "summary"))) return "has no 'summary'";
  const auto& evidence = member_of(json, "evidence");
  if (!evidence.is_array() || !std::ranges::all_of(items_in(evidence), is_evidence))
    return "needs 'evidence': a list, which may be empty, of a 'claim' and perhaps a 'reference'";
  const auto& problems = member_of(json, "remaining_problems");
  if (!problems.is_null() &&
      !(problems.is_array() && std::ranges::all_of(items_in(problems), is_filled)))
    return "has 'remaining_problems' that are not a list of non-blank strings";
  return std::nullopt;
}

}  // namespace

Outcome<TaskReport> report_in(const Json& json) {
  if (const auto fault = fault_in(json)) return refuse(Refusal::invalid_argument, "{}", *fault);
  TaskReport report{.status = state_named<ReportedStatus>(text_in(json.at("reported_status")))
                                  .value_or(ReportedStatus{}),
                    .summary = text_of(json.at("summary"))};
  for (const auto& item : items_in(json.at("evidence"))) {
    report.evidence.push_back({.claim = text_of(item.at("claim"))});
    if (const auto& reference = member_of(item, "reference"); !reference.is_null())
      report.evidence.back().reference = text_of(reference);
  }
  if (const auto* output = json.get_object().if_contains("output"))
    report.output = Text::seal(to_text(*output));
  if (const auto& problems = member_of(json, "remaining_problems"); problems.is_array()) {
    std::ranges::transform(problems.get_array(),
                           std::back_inserter(report.remaining_problems.emplace()), text_of);
  }
  return report;
}

JsonObject json_of(const TaskReport& report) {
  JsonArray evidence;
  for (const auto& [claim, reference] : report.evidence) {
    evidence.push_back(
        object_of({{"claim", claim.content()},
                   {"reference", reference ? std::optional{reference->content()} : std::nullopt}}));
  }
  auto json = object_of({{"reported_status", report.status},
                         {"summary", report.summary.content()},
                         {"evidence", std::move(evidence)}});
  if (report.output) {
    auto output = parse_json(report.output->content());
    json["output"] = output ? std::move(*output) : Json(report.output->content());
  }
  if (report.remaining_problems) {
    auto& problems = json["remaining_problems"].emplace_array();
    for (const auto& problem : *report.remaining_problems) problems.emplace_back(problem.content());
  }
  return json;
}

std::optional<std::string> excess_of(const TaskReport& report) {
  const auto length = utf16_length(to_text(json_of(report)));
  if (length <= limits::report_characters) return std::nullopt;
  return fmt::format("has {} characters as JSON, and the limit is {}", length,
                     limits::report_characters);
}

}  // namespace meshledger::inspect
