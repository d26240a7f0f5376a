#include <bit>
#include <cmath>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("numbers are written as JavaScript writes them") {
  CHECK(to_text(json("[1.0, -0.0, 0.5, 4.5e-4, 1e-6, 1.5e-7, 123.456, 1e20, 1e21, -1.25e300]")) ==
        "[1,0,0.5,0.00045,0.000001,1.5e-7,123.456,100000000000000000000,1e+21,-1.25e+300]");
  CHECK(text_of_number(1.2345678901234568e20) == "123456789012345680000");
  CHECK(to_text(json("1e999")) == "1e999");
}

TEST_CASE("every number is read back as the one that was written") {
  for (unsigned seed = 1; seed <= 2; ++seed) {
    std::mt19937_64 random{seed};
    for (int round = 0; round < 2000; ++round) {
      const auto number = round % 2 == 0 ? std::bit_cast<double>(random())
                                         : std::generate_canonical<double, 53>(random);
      if (std::isfinite(number)) REQUIRE(number_in(json(text_of_number(number))) == number);
    }
  }
}

TEST_CASE("keys and strings of any length keep their escapes") {
  const auto word = std::string(5000, 'x') + R"(\"\n\u0001é)";
  const auto text = fmt::format(R"({{"{0}":["{0}",null,true,{{}},[],-1],"":""}})", word);
  CHECK(to_text(json(text)) == text);
}

TEST_CASE("a slip in JSON that a person wrote is named, with its line") {
  const auto complaint = [](std::string_view text) { return parse_json(text).refusal().message; };
  CHECK(
      complaint("{\n\"a\": 1,\n}") ==
      R"(invalid JSON at line 3, after the key "a": '}' is out of place; is there a comma before it?)");
  CHECK(complaint("// mine\n{}") == "invalid JSON at byte 0: JSON has no comments");
  CHECK_THAT(complaint("```json\n{}\n```"), mentions("code fence"));
}

TEST_CASE("JSON that readers could take in different ways is refused on request") {
  for (const auto* text : {R"({"a": 1, "\u0061": 2})", "9007199254740992", "[1e300]", "[1e999]",
                           "[1.0000000000000000001]", "[1e-400]", "[18446744073709551615]"}) {
    CAPTURE(text);
    CHECK(parse_json(text));
    CHECK_FALSE(parse_unambiguous_json(text));
  }
  CHECK(parse_unambiguous_json(
      R"({"a": {"a": 1}, "b": [{"a": 1.0}, 1.5e1, 1200e-2, -0.0, 0.1, -9007199254740991]})"));
  CHECK_FALSE(parse_json("{} x"));
}

}  // namespace
}  // namespace meshledger::testing
