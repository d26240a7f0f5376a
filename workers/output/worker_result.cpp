#include "workers/output/worker_result.hpp"

#include <algorithm>

#include "platform/formats/json/json.hpp"
#include "platform/formats/json/lenient.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/json/task_report.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

WorkerResult invalid(std::string_view fault) {
  return {.contract = ResultContract::invalid,
          .complaint = fmt::format("the worker's result {}", fault)};
}

WorkerResult too_large(std::string_view fault) {
  auto worker_result = invalid(fault);
  worker_result.is_too_large = true;
  return worker_result;
}

/// Reads what the two forms share.
WorkerResult worker_result_in(const ParsedJson& parsed, const char* schema) {
  if (!parsed) return invalid("cannot be read: " + parsed.error());
  const auto& result = *parsed;
  if (const auto& named = member_of(result, "schema");
      !result.is_object() || (!named.is_null() && named != schema))
    return invalid(fmt::format("is not an object whose 'schema' is {}", schema));
  if (!is_filled(member_of(result, "summary"))) return invalid("has no 'summary'");

  WorkerResult worker_result{.contract = ResultContract::ok,
                             .summary = std::string{as_string(result.at("summary"))}};
  const auto outcome = folded(trimmed(text_in(member_of(result, "outcome"))));
  if (outcome == "done") return worker_result;
  if (outcome != "refused" && outcome != "blocked")
    return invalid("has no 'outcome' of done, refused or blocked");
  if (!is_filled(member_of(result, "reason"))) return invalid("has no 'reason'");
  worker_result.contract = outcome == "refused" ? ResultContract::refused : ResultContract::blocked;
  worker_result.complaint = as_string(result.at("reason"));
  return worker_result;
}

/// With a report's status beside it, an `outcome` of done only says that the worker has finished.
bool is_fleet_result(const Json& json) {
  const auto& outcome = member_of(json, "outcome");
  if (outcome == "refused" || outcome == "blocked") return true;
  return !is_meant_as_report(json) && !(outcome.is_null() && member_of(json, "schema").is_null());
}

}  // namespace

WorkerResult parse_result(std::string_view text) {
  const auto result = parse_only_object(text);
  auto worker_result = worker_result_in(result, result_schema);
  if (worker_result.contract == ResultContract::invalid) return worker_result;

  const auto& listed = member_of(*result, "artifacts");
  auto paths = items_in(listed);
  if (!listed.is_array() && !listed.is_null()) paths.push_back(listed);
  for (auto& path : paths) {
    if (path.is_object()) path = Json(member_of(path, "path"));
  }
  if (paths.size() > limits::listed_files || !std::ranges::all_of(paths, is_filled)) {
    return invalid(fmt::format("has 'artifacts' that are not a list of at most {} paths",
                               limits::listed_files));
  }
  for (const auto& path : paths) worker_result.artifacts.emplace_back(as_string(path));
  return worker_result;
}

WorkerResult parse_report(std::string_view text, const Parser& otherwise) {
  const auto json = parse_only_object(text);
  WorkerResult worker_result{.contract = ResultContract::ok};
  if (!json || is_fleet_result(*json)) {
    worker_result = otherwise(text);
    if (worker_result.contract != ResultContract::ok) return worker_result;
    worker_result.report = TaskReport{.summary = Text::salted(worker_result.summary)};
  } else if (auto report = report_in(*json)) {
    worker_result.summary = report->summary.content();
    worker_result.report = std::move(*report);
  } else {
    return invalid(report.refusal().message);
  }
  const auto excess = excess_of(*worker_result.report);
  return excess ? too_large(*excess) : worker_result;
}

WorkerResult read_result_file(const Path& file, const Parser& parse) {
  std::error_code unreachable;
  if (!std::filesystem::exists(file, unreachable)) {
    return {.contract = ResultContract::absent, .complaint = "the worker wrote no result file"};
  }
  if (!std::filesystem::is_regular_file(file)) return invalid("is not a file");
  if (std::filesystem::file_size(file) > limits::result_file_bytes)
    return too_large(fmt::format("is not a file of at most {} bytes", limits::result_file_bytes));
  try {
    return parse(read_file(file, limits::result_file_bytes));
  } catch (const std::system_error& failure) {
    return invalid(fmt::format("cannot be read: {}", failure.what()));
  }
}

std::optional<WorkerResult> find_result_in(std::string_view answer, const Parser& parse) {
  const auto object = last_object_in(answer, limits::payload_bytes);
  if (!object) return std::nullopt;
  // An answer may also end with JSON that is its subject.
  const auto has = [&](std::string_view part) { return object->find(part) != std::string::npos; };
  if (!has(result_schema) && !has("reported_status") && !has("reportedStatus")) return std::nullopt;
  return parse(*object);
}

WorkerResult parse_text_result(std::string_view text) {
  if (is_blank(text))
    return {.contract = ResultContract::absent, .complaint = "the worker gave no answer"};
  const auto result = parse_only_object(text);
  auto worker_result = worker_result_in(result, text_result_schema);
  if (worker_result.contract == ResultContract::invalid) return worker_result;

  const bool is_done = worker_result.contract == ResultContract::ok;
  if (is_done && !is_filled(member_of(*result, "output"))) return invalid("has no 'output'");
  worker_result.answer =
      is_done ? std::string{as_string(result->at("output"))}
              : fmt::format("{}\n\nReason: {}", worker_result.summary, worker_result.complaint);
  return worker_result;
}

void check_artifacts(WorkerResult& worker_result, const Path& directory, bool is_one_expected) {
  if (worker_result.contract != ResultContract::ok) return;
  const auto missing = std::ranges::find_if(worker_result.artifacts, [&](const std::string& name) {
    std::error_code unreachable;
    return name.find('\0') != std::string::npos ||
           !std::filesystem::exists(directory / name, unreachable);
  });
  if (missing != worker_result.artifacts.end()) {
    worker_result.complaint = fmt::format("the artifact {} does not exist", *missing);
  } else if (is_one_expected && worker_result.artifacts.empty()) {
    worker_result.complaint = "an artifact was expected, and the worker named none";
  }
  if (!worker_result.complaint.empty()) worker_result.contract = ResultContract::artifact_missing;
}

void write_done(const Path& file, std::string_view summary) {
  write_file(
      file,
      to_text(object_of({{"schema", result_schema}, {"outcome", "done"}, {"summary", summary}})));
}

}  // namespace meshledger::workers
