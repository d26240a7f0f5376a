#include "platform/formats/pattern.hpp"

#include <regex>
#include <set>

#include "mcp/tools/catalog.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

void collect_patterns(const mcp::InputSchema& schema, std::set<std::string>& patterns) {
  if (!schema.pattern.empty()) patterns.emplace(schema.pattern);
  if (schema.element) collect_patterns(*schema.element, patterns);
  for (const auto& property : schema.properties) collect_patterns(*property.schema, patterns);
}

/// Texts that some pattern takes, and each with one byte added, changed or removed.
std::set<std::string> texts_near_matches() {
  using namespace std::string_literals;
  std::set<std::string> texts;
  for (const auto& text :
       {""s, "a-1_b"s, "t_Ab1"s, "a.b:c"s, "local"s, "remote:far"s, std::string(32, 'f'),
        std::string(64, '0'), "2026-01-31T09:30:00+00:00"s, "2026-01-31T09:30:00.123456+00:00"s}) {
    texts.insert(text);
    for (const auto place : {std::size_t{0}, text.size() / 2, text.size()}) {
      texts.insert(std::string{text}.erase(place, 1));
      for (const char byte : "aZd9_-.:+\\ \t\n\r\x7f\xc3\0"s) {
        texts.insert(std::string{text}.insert(place, 1, byte));
        texts.insert(std::string{text}.replace(place, 1, 1, byte));
      }
    }
  }
  return texts;
}

TEST_CASE("every pattern that a tool shows means what it does in ECMAScript") {
  // The patterns of files and routes, which no tool shows.
  std::set<std::string> patterns{R"(^\S+$)", "^([0-9a-f]{32})?$", "^([a-z0-9][a-z0-9._:-]*)?$",
                                 R"(^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{6})?\+00:00$)"};
  for (const auto& tool : mcp::catalog()) collect_patterns(tool.input, patterns);
  REQUIRE(patterns.contains("^t_[A-Za-z0-9]+$"));

  const auto texts = texts_near_matches();
  for (const auto& pattern : patterns) {
    const std::regex reference{pattern};
    std::vector<std::string> matched;
    std::vector<std::string> expected;
    for (const auto& text : texts) {
      if (matches_pattern(text, pattern)) matched.push_back(text);
      if (std::regex_match(text, reference)) expected.push_back(text);
    }
    CAPTURE(pattern);
    CHECK_FALSE(expected.empty());
    CHECK(matched == expected);
  }
}

TEST_CASE("a pattern that does not compile is an error, and no mismatch") {
  CHECK_THROWS_AS(matches_pattern("a", "^(a$"), std::invalid_argument);
}

}  // namespace
}  // namespace meshledger::testing
