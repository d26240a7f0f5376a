#include "runtime/result_file.hpp"

#include <algorithm>

#include <fcntl.h>

#include "inspect/json.hpp"
#include "inspect/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::runtime {
namespace {

constexpr const char* schema = "mf.agent.result/v1";

bool is_filled(const Json& value) { return !is_blank(string_in(value).value_or("")); }

Declaration invalid(std::string_view fault) {
  return {.contract = ResultContract::invalid,
          .complaint = fmt::format("the result file {}", fault)};
}

Declaration judge_artifacts(const JsonArray& artifacts, const Path& directory, bool expected) {
  if (expected && artifacts.empty()) {
    return {.contract = ResultContract::artifact_missing,
            .complaint = "an artifact was expected, and the worker named none"};
  }
  for (const auto& artifact : artifacts) {
    const auto name = string_in(artifact).value_or("");
    if (std::error_code unreachable; !std::filesystem::exists(directory / name, unreachable)) {
      return {.contract = ResultContract::artifact_missing,
              .complaint = fmt::format("the artifact {} does not exist", name)};
    }
  }
  return {.contract = ResultContract::ok};
}

}  // namespace

Declaration read_result_file(const Path& file, const Path& directory, bool expects_artifact) {
  if (!std::filesystem::exists(file)) {
    return {.contract = ResultContract::absent, .complaint = "the worker wrote no result file"};
  }
  if (!std::filesystem::is_regular_file(file) ||
      std::filesystem::file_size(file) > limits::result_file_bytes) {
    return invalid(fmt::format("is not a file of at most {} bytes", limits::result_file_bytes));
  }
  const auto parsed = parse_json(read_file(file, limits::result_file_bytes));
  if (!parsed) return invalid("cannot be read: " + parsed.refusal().message);

  const auto& result = *parsed;
  if (member_of(result, "schema") != schema) {
    return invalid(fmt::format("is not an object whose 'schema' is {}", schema));
  }
  if (!is_filled(member_of(result, "summary"))) return invalid("has no 'summary'");
  const auto& listed = member_of(result, "artifacts");
  const auto artifacts = listed.is_array() ? listed.get_array() : JsonArray();
  if (!(listed.is_null() || listed.is_array()) || !std::ranges::all_of(artifacts, is_filled)) {
    return invalid("has 'artifacts' that are not a list of paths");
  }

  const auto& outcome = member_of(result, "outcome");
  if (outcome == "done") return judge_artifacts(artifacts, directory, expects_artifact);
  if (outcome != "refused" && outcome != "blocked") {
    return invalid("has no 'outcome' of done, refused or blocked");
  }
  const auto& reason = member_of(result, "reason");
  if (!is_filled(reason)) return invalid("has no 'reason'");
  return {.contract = outcome == "refused" ? ResultContract::refused : ResultContract::blocked,
          .complaint = std::string{reason.get_string()}};
}

void write_done(const Path& file, std::string_view summary) {
  Descriptor::open(file, O_WRONLY | O_CREAT | O_TRUNC)
      .write(to_text(object_of({{"schema", schema}, {"outcome", "done"}, {"summary", summary}})));
}

}  // namespace meshledger::runtime
