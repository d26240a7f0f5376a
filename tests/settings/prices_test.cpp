#include "settings/prices.hpp"

#include "schema/usage.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("a model gets the price of its most exact name") {
  const auto prices = settings::PriceTable::parse(
      "gpt-5: {input: 1, output: 0}\ngpt-5*: {input: 2, output: 0}\n"
      "gpt-5-mini*: {input: 3, output: 0}\nazure/gpt-5: {input: 4, output: 0}\n");
  const auto [model, rate] = GENERATE(table<const char*, double>({{"GPT-5", 1},
                                                                  {"openai/gpt-5", 1},
                                                                  {"azure/gpt-5", 4},
                                                                  {"gpt-5.1", 2},
                                                                  {"x/gpt-5-mini-2027", 3},
                                                                  {"gpt-4", -1},
                                                                  {"", -1}}));
  CAPTURE(model);
  CHECK(prices.price_of(model).value_or(settings::Price{.input = -1}).input == rate);
}

TEST_CASE("cached tokens are priced once, and a host's own cost stands") {
  const auto prices = settings::PriceTable::parse("m: {input: 2, cache_read: 0.5, output: 10}");
  Usage usage{
      .input_tokens = 100, .output_tokens = 10, .cache_read_tokens = 40, .cache_write_tokens = 10};
  CHECK(prices.priced("m", usage).cost == 240U);
  CHECK_FALSE(prices.priced("other", usage).cost);
  usage.cost = 7;
  CHECK(prices.priced("m", usage).cost == 7U);
}

TEST_CASE("a mistake in the price table is refused with its cause") {
  const auto [yaml, cause] = GENERATE(table<const char*, const char*>({
      {"m: {input: 1}", "'output' should be"},
      {"m:\n  input: 1,25\n  output: 1", "line 2"},
      {"m: {input: -1, output: 1}", "'input' should be"},
      {"m: {input: 1, output: 1, cached: 1}", "cached"},
      {"m: {input: 1, output: 1}\nM: {input: 1, output: 1}", "twice"},
      {"- m", "should have a line such as"},
  }));
  CHECK_THROWS_WITH(settings::PriceTable::parse(yaml), mentions(cause));
}

TEST_CASE("a budget is read as people write it, and refused where it could mean two things") {
  CHECK(parse_budget_cost("$0.50") == 500'000U);
  CHECK(parse_budget_tokens("1.5M") == 1'500'000U);
  CHECK(parse_budget_tokens("200_000") == parse_budget_tokens("200k"));
  const auto* text = GENERATE("", "0", "-1", "1,000", "1e3", "inf", "1.2.3", "5 dollars");
  CHECK_FALSE(parse_budget_cost(text));
  CHECK_FALSE(parse_budget_tokens(text));
  CHECK_FALSE(parse_budget_tokens("200.000"));
}

}  // namespace
}  // namespace meshledger::testing
