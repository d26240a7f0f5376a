#include "schema/json/task_report.hpp"

#include <algorithm>
#include <array>

#include "platform/formats/json/json.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger {
namespace {

/// A string as it is, and any other value as JSON.
Text text_of(const Json& value) {
  return Text::salted(value.is_string() ? std::string{as_string(value)} : to_text(value));
}

bool says_nothing(const Json& value) {
  return value.is_null() || (value.is_string() && !is_filled(value)) ||
         (value.is_object() && as_object(value).empty());
}

/// A single value stands for the list of it.
JsonArray filled_items_of(const Json& value) {
  JsonArray items;
  if (!value.is_array() && !says_nothing(value)) items.push_back(value);
  std::ranges::remove_copy_if(items_in(value), std::back_inserter(items), says_nothing);
  return items;
}

constexpr std::array status_keys{"reported_status", "reportedStatus", "status"};

std::string word_in(const Json& value) {
  auto name = folded(trimmed(text_in(value)));
  if (name.ends_with('.')) name.pop_back();
  std::ranges::replace_if(name, [](char byte) { return byte == ' ' || byte == '-'; }, '_');
  return name;
}

std::optional<ReportedStatus> reported_status_of(const Json& value) {
  return state_named<ReportedStatus>(word_in(value));
}

/// Whether a second status leaves no doubt about the first. Any word but one of success puts
/// `achieved` in doubt, while "done" beside `blocked` only says that the worker has finished.
bool agrees_with(ReportedStatus status, const Json& other) {
  constexpr std::array<std::string_view, 10> successes{
      "done",    "ok",         "complete",  "completed", "finished",
      "success", "successful", "succeeded", "pass",      "passed"};
  if (const auto named = reported_status_of(other)) return named == status;
  return status != ReportedStatus::achieved || !is_filled(other) ||
         std::ranges::count(successes, word_in(other)) > 0;
}

/// The first of its keys decides, unless another contradicts it.
Outcome<ReportedStatus> reported_status_in(const Json& json) {
  const auto* key = std::ranges::find_if(
      status_keys, [&](const char* name) { return !member_of(json, name).is_null(); });
  const auto status =
      key == status_keys.end() ? std::nullopt : reported_status_of(member_of(json, *key));
  if (!status) {
    return refuse(Refusal::invalid_argument,
                  "has no 'reported_status' of achieved, not_achieved or blocked");
  }
  for (const auto* other : {"reportedStatus", "status", "outcome"}) {
    if (!agrees_with(*status, member_of(json, other)))
      return refuse(Refusal::invalid_argument, "has a '{}' that contradicts its '{}'", other, *key);
  }
  return *status;
}

Evidence evidence_of(const Json& item) {
  const auto& claim = member_of(item, "claim");
  if (says_nothing(claim)) return {.claim = text_of(item)};
  const auto& reference = member_of(item, "reference");
  return {.claim = text_of(claim),
          .reference = says_nothing(reference) ? std::nullopt : std::optional{text_of(reference)}};
}

}  // namespace

bool is_meant_as_report(const Json& json) {
  return !member_of(json, "reported_status").is_null() ||
         std::ranges::any_of(status_keys, [&json](const char* key) {
           return reported_status_of(member_of(json, key)).has_value();
         });
}

Outcome<TaskReport> report_in(const Json& json) {
  if (!json.is_object()) return refuse(Refusal::invalid_argument, "is not a JSON object");
  const auto status = reported_status_in(json);
  if (!status) return status.refusal();
  if (!is_filled(member_of(json, "summary")))
    return refuse(Refusal::invalid_argument, "has no 'summary'");
  TaskReport report{.status = *status, .summary = text_of(json.at("summary"))};
  std::ranges::transform(filled_items_of(member_of(json, "evidence")),
                         std::back_inserter(report.evidence), evidence_of);
  if (const auto* output = find_member(as_object(json), "output"))
    report.output = Text::salted(to_text(*output));
  if (const auto& problems = member_of(json, "remaining_problems"); !problems.is_null()) {
    std::ranges::transform(filled_items_of(problems),
                           std::back_inserter(report.remaining_problems.emplace()), text_of);
  }
  return report;
}

JsonObject json_of(const TaskReport& report) {
  JsonArray evidence;
  for (const auto& [claim, reference] : report.evidence) {
    evidence.emplace_back(
        object_of({{"claim", claim.content()},
                   {"reference", reference ? std::optional{reference->content()} : std::nullopt}}));
  }
  auto json = object_of({{"reported_status", report.status},
                         {"summary", report.summary.content()},
                         {"evidence", std::move(evidence)}});
  if (report.output) {
    auto output = parse_json(report.output->content());
    set_member(json, "output", output ? std::move(*output) : Json(report.output->content()));
  }
  if (report.remaining_problems) {
    JsonArray problems;
    for (const auto& problem : *report.remaining_problems) problems.emplace_back(problem.content());
    set_member(json, "remaining_problems", std::move(problems));
  }
  return json;
}

std::optional<std::string> excess_of(const TaskReport& report) {
  const auto length = utf16_length(to_text(json_of(report)));
  if (length <= limits::report_characters) return std::nullopt;
  return fmt::format("has {} characters as JSON, and the limit is {}", length,
                     limits::report_characters);
}

}  // namespace meshledger
