#include "workers/output/worker_result.hpp"

#include <fmt/format.h>

#include "platform/formats/json/json.hpp"
#include "schema/json/task_report.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using enum ResultContract;

std::string result(std::string_view schema, std::string_view fields) {
  return fmt::format(R"({{"schema": "{}", "summary": "s", {}}})", schema, fields);
}

TEST_CASE("a result file amounts to the first contract that fits") {
  const auto [fields, contract] = GENERATE(table<const char*, ResultContract>({
      {R"("outcome": "done", "unknown": 1)", ok},
      {R"("outcome": "done", "artifacts": null)", ok},
      {R"("outcome": "done", "artifacts": "a")", ok},
      {R"("outcome": "done", "artifacts": [{"path": "a"}])", ok},
      {R"("outcome": "done", "artifacts": [" "])", invalid},
      {R"("outcome": "done", "summary": " ")", invalid},
      {R"("outcome": "Done")", ok},
      {R"("outcome": "finished")", invalid},
      {R"("outcome": "done", "schema": "mf.agent.result/v2")", invalid},
      {R"("outcome": "refused")", invalid},
      {R"("outcome": "refused", "reason": "r")", refused},
      {R"("outcome": "blocked", "reason": "r")", blocked},
  }));
  CAPTURE(fields);
  CHECK(workers::parse_result(result(workers::result_schema, fields)).contract == contract);
}

TEST_CASE("a result reads the same with a byte-order mark and CRLF") {
  const auto text =
      "\xEF\xBB\xBF" + result(workers::result_schema, "\r\n\"outcome\": \"done\"") + "\r\n";
  CHECK(workers::parse_result(text).contract == ok);
}

TEST_CASE("a text result gives the answer") {
  const auto [fields, contract, answer] = GENERATE(table<const char*, ResultContract, const char*>({
      {R"("outcome": "done", "output": "o")", ok, "o"},
      {R"("outcome": "blocked", "reason": "r")", blocked, "s\n\nReason: r"},
      {R"("outcome": "done")", invalid, ""},
      {R"("outcome": "refused", "output": "o", "reason": "r")", refused, "s\n\nReason: r"},
      {R"("outcome": "done", "output": "o", "artifacts": [])", ok, "o"},
  }));
  CAPTURE(fields);
  const auto worker_result =
      workers::parse_text_result(result(workers::text_result_schema, fields));
  CHECK(worker_result.contract == contract);
  CHECK(worker_result.answer.value_or("") == answer);
}

TEST_CASE("a result is found only at the end of an answer") {
  const auto line = result(workers::result_schema, R"("outcome": "done")");
  CHECK(workers::find_result_in(line).value().contract == ok);
  CHECK(workers::find_result_in("Done.\n```json\n" + line + "\n```").value().contract == ok);
  CHECK_FALSE(workers::find_result_in("I was to write\n" + line + "\nbut it is untrue."));
  CHECK_FALSE(workers::find_result_in("I will not write " + line));
  CHECK_FALSE(workers::find_result_in(""));
}

/// The report as JSON, or else the complaint.
std::string report_of(std::string_view text) {
  const auto worker_result = workers::parse_report(text, workers::parse_result);
  return worker_result.report ? to_text(json_of(*worker_result.report)) : worker_result.complaint;
}

TEST_CASE("a report reads the same however a model wraps or spells it") {
  const std::string report = R"({"reported_status":"not_achieved","summary":"s","evidence":[]})";
  const std::string text = GENERATE_COPY(
      "\xEF\xBB\xBF" + report, "```json\r\n" + report + "\r\n```\r\n", "~~~\n" + report + "\n~~~",
      "```json " + report + "```", "My report:\n```\n" + report + "\n```\nThat is all.",
      R"({"reported_status": "Not achieved.", "summary": "s", "notes": 1})",
      R"({"status": "not-achieved", "summary": "s", "evidence": null})",
      R"({"schema": "report", "reported_status": "not_achieved", "summary": "s"})",
      "{\"reported_status\": \"not_achieved\", // sadly\n \"summary\": \"s\",\n}");
  CAPTURE(text);
  CHECK(report_of(text) == report);
}

TEST_CASE("evidence and problems may be plain strings, and a line may break inside one") {
  CHECK(report_of(R"({"reported_status": "achieved", "summary": "a
b", "evidence": ["c", "", {"claim": "d", "reference": "", "sure": true}, {"file": "e"}],
"remaining_problems": "f"})") ==
        R"({"reported_status":"achieved","summary":"a\nb","evidence":[{"claim":"c"},{"claim":"d"},)"
        R"({"claim":"{\"file\":\"e\"}"}],"remaining_problems":["f"]})");
}

TEST_CASE("a report with two meanings, or none, is refused with the cause") {
  const auto [text, cause] = GENERATE(table<const char*, const char*>({
      {R"({"reported_status": "achieved", "status": "blocked", "summary": "s"})", "contradicts"},
      {R"({"reported_status": "achieved", "status": "failed", "summary": "s"})", "contradicts"},
      {R"({"status": "achieved", "outcome": "error", "summary": "s"})", "contradicts"},
      {R"({"status": "blocked", "summary": "s", "status": "achieved"})", "two values"},
      {R"({"reported_status": "partly", "summary": "s"})", "no 'reported_status'"},
      {R"({"reported_status": "achieved"})", "no 'summary'"},
      {"```\n{\"status\": \"achieved\", \"summary\": \"s\"}\n```\nOr:\n```\n{}\n```",
       "cannot be read"},
  }));
  CHECK_THAT(report_of(text), mentions(cause));
}

TEST_CASE("a report of several lines is found at the end of an answer") {
  const auto found = workers::find_result_in(
      R"(I changed
{ this line
```json
{
  "reported_status": "blocked",
  "summary": "s",
  "evidence": [
    {"claim": "c"}
  ]
}
```
)",
      [](std::string_view text) { return workers::parse_report(text, workers::parse_result); });
  CHECK(found.value().report.value().status == ReportedStatus::blocked);
}

}  // namespace
}  // namespace meshledger::testing
