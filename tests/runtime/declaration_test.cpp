#include "runtime/declaration.hpp"

#include <fmt/format.h>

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
      {R"("outcome": "done", "artifacts": "a")", invalid},
      {R"("outcome": "done", "artifacts": [" "])", invalid},
      {R"("outcome": "done", "summary": " ")", invalid},
      {R"("outcome": "Done")", invalid},
      {R"("outcome": "refused")", invalid},
      {R"("outcome": "refused", "reason": "r")", refused},
      {R"("outcome": "blocked", "reason": "r")", blocked},
  }));
  CAPTURE(fields);
  CHECK(runtime::parse_result(result(runtime::result_schema, fields)).contract == contract);
}

TEST_CASE("a result reads the same with a byte-order mark and CRLF") {
  const auto text =
      "\xEF\xBB\xBF" + result(runtime::result_schema, "\r\n\"outcome\": \"done\"") + "\r\n";
  CHECK(runtime::parse_result(text).contract == ok);
}

TEST_CASE("a text result is closed, and gives the answer") {
  const auto [fields, contract, answer] = GENERATE(table<const char*, ResultContract, const char*>({
      {R"("outcome": "done", "output": "o")", ok, "o"},
      {R"("outcome": "blocked", "reason": "r")", blocked, "s\n\nReason: r"},
      {R"("outcome": "done")", invalid, ""},
      {R"("outcome": "done", "output": "o", "reason": "r")", invalid, ""},
      {R"("outcome": "refused", "output": "o", "reason": "r")", invalid, ""},
      {R"("outcome": "done", "output": "o", "artifacts": [])", invalid, ""},
  }));
  CAPTURE(fields);
  const auto declaration = runtime::parse_text_result(result(runtime::text_result_schema, fields));
  CHECK(declaration.contract == contract);
  CHECK(declaration.answer.value_or("") == answer);
}

TEST_CASE("a result is found only as the last line of an answer") {
  const auto line = result(runtime::result_schema, R"("outcome": "done")");
  CHECK(runtime::find_result_in(line).value().contract == ok);
  CHECK(runtime::find_result_in("Done.\n```json\n" + line + "\n```").value().contract == ok);
  CHECK_FALSE(runtime::find_result_in("I was to write\n" + line + "\nbut it is untrue."));
  CHECK_FALSE(runtime::find_result_in("I will not write " + line));
  CHECK_FALSE(runtime::find_result_in(""));
}

}  // namespace
}  // namespace meshledger::testing
