#include "schema/json/test_results.hpp"

#include <fmt/ranges.h>

#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"

namespace meshledger {
namespace {

std::string outcome_in_words(const TestResult& result) {
  if (result.is_flaky()) return fmt::format("passed (flaky: on try {})", result.tries);
  if (result.status == TestStatus::timed_out) return "timed out";
  if (result.has_passed() || !result.exit_code) return std::string{name_of(result.status)};
  return fmt::format("failed (exit {})", *result.exit_code);
}

}  // namespace

JsonArray json_of_tests(const TestsRan& run) {
  JsonArray tests;
  for (const auto& result : run.results) {
    tests.emplace_back(
        object_of({{"name", result.name},
                   {"status", result.status},
                   {"exit_code", to_json(result.exit_code)},
                   {"duration_ms", result.duration.count()},
                   {"commit", run.commit},
                   {"tree", run.tree},
                   {"flaky", result.is_flaky() ? std::optional{true} : std::nullopt}}));
  }
  return tests;
}

std::string describe(const TestResult& result) {
  return fmt::format("{} {} in {}", printable(result.name), outcome_in_words(result),
                     format_duration(result.duration));
}

std::string describe(const TestsRan& run) {
  std::vector<std::string> parts;
  if (run.setup && !run.setup->has_passed()) parts.push_back(describe(*run.setup));
  for (const auto& result : run.results) parts.push_back(describe(result));
  return fmt::format("{}{}", fmt::join(parts, ", "),
                     run.sandbox == Sandbox::off ? " (without a sandbox)" : "");
}

}  // namespace meshledger
