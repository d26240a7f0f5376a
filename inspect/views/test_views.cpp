#include "inspect/views/test_views.hpp"

#include <fmt/ranges.h>

#include "platform/formats/terminal.hpp"
#include "schema/json/test_results.hpp"

namespace meshledger::inspect {
namespace {

std::string tests_in_brief(const TestsRan& run) {
  if (!run.is_set_up()) return "the setup failed";
  const auto total = run.results.size();
  const auto passed = std::ranges::count_if(run.results, &TestResult::has_passed);
  const auto flaky = std::ranges::count_if(run.results, &TestResult::is_flaky);
  if (!run.has_passed())
    return fmt::format("{} of {} failed", std::ssize(run.results) - passed, counted(total, "test"));
  return fmt::format("{} passed{}", counted(total, "test"),
                     flaky > 0 ? fmt::format(" ({} flaky)", flaky) : "");
}

}  // namespace

JsonArray json_of(const std::vector<projections::Review>& reviews, std::size_t characters) {
  JsonArray list;
  for (const auto& review : reviews) {
    auto entry = object_of(
        {{"reviewer", review.reviewer}, {"runtime", review.runtime}, {"verdict", review.verdict}});
    if (review.findings) set_member(entry, "findings", cut(*review.findings, characters));
    list.emplace_back(std::move(entry));
  }
  return list;
}

JsonObject with_assessment(const projections::Assessment& assessment, JsonObject json,
                           std::size_t characters) {
  const auto& [tests, failing_on_base, reviews] = assessment;
  if (tests) {
    set_member(json, "tests", json_of_tests(*tests));
    if (const auto& setup = tests->setup; setup && !setup->has_passed())
      set_member(json, "failed_setup", describe(*setup));
    if (tests->sandbox == Sandbox::off) set_member(json, "sandbox", name_of(Sandbox::off));
  }
  if (!failing_on_base.empty()) set_member(json, "failing_on_base", failing_on_base);
  if (!reviews.empty()) set_member(json, "reviews", json_of(reviews, characters));
  return json;
}

std::string assessment_in_brief(const projections::Assessment& assessment, std::size_t revisions) {
  std::vector<std::string> parts;
  if (assessment.tests) parts.push_back(tests_in_brief(*assessment.tests));
  for (const std::string_view verdict : {"declined", "approved"}) {
    const auto count =
        std::ranges::count(assessment.reviews, verdict, &projections::Review::verdict);
    if (count > 0) parts.push_back(fmt::format("{} by {}", verdict, counted(count, "reviewer")));
  }
  if (revisions > 0) parts.push_back(counted(revisions, "revision"));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace meshledger::inspect
