#include <bit>
#include <cmath>
#include <random>

#include "platform/formats/json/index.hpp"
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

std::string object_with_keys(std::size_t count) {
  std::string text = "{";
  for (std::size_t key = 0; key < count; ++key) text += fmt::format(R"("key-{0}":{0},)", key);
  text.back() = '}';
  return text;
}

// A search of the object for each of these keys would be 20,000,000,000 comparisons.
TEST_CASE("an object of 200,000 keys is parsed, searched, extended and compared") {
  constexpr std::size_t count = 200'000;
  const auto text = object_with_keys(count);
  const auto parsed = json(text);
  REQUIRE(to_text(parsed) == text);

  const JsonIndex index{as_object(parsed)};
  JsonObject reversed;
  for (auto key = count; key-- > 0;) {
    const auto name = fmt::format("key-{}", key);
    append_member(reversed, name, index.value_of(name));
  }
  CHECK(index.find("key-") == nullptr);
  add_missing_members(reversed, as_object(parsed));
  CHECK(is_same_json(parsed, reversed));
}

TEST_CASE("a repeated key keeps its first place and its last value") {
  CHECK(to_text(json(R"({"a": 1, "b": 2, "a": 3, "a": [4]})")) == R"({"a":[4],"b":2})");
  auto text = object_with_keys(100);
  auto expected = json(text);
  expected.at("key-7") = "last";
  text.replace(text.size() - 1, 1, R"(,"key-7":"middle","key-7":"last"})");
  CHECK(to_text(json(text)) == to_text(expected));
}

TEST_CASE("an object grows without copying its values") {
  auto object = object_of({{"nested", json(R"({"text": "x"})")}});
  const auto* text = &as_string(object.at("nested").at("text"));
  for (int round = 0; round < 40; ++round) {
    set_member(object, fmt::format("set-{}", round), round);
    append_member(object, fmt::format("appended-{}", round), round);
    object = object_of({{fmt::format("field-{}", round), round}}, std::move(object));
    // A copy would be made while the original still holds its address.
    REQUIRE(&as_string(object.at("nested").at("text")) == text);
  }
}

TEST_CASE("a member may be set from another member of the same object") {
  auto object = object_of({{"a", "value"}});
  set_member(object, "b", object.at("a"));
  CHECK(to_text(object) == R"({"a":"value","b":"value"})");
}

TEST_CASE("a field keeps the shape of its value") {
  const std::optional<int> absent;
  CHECK(to_text(object_of({{"a", "b"}})) == R"({"a":"b"})");
  CHECK(to_text(object_of({{"json", json("1")},
                           {"pairs", std::vector<Names>{{"k", "v"}}},
                           {"object", JsonObject{}},
                           {"list", JsonArray{}},
                           {"null", nullptr},
                           {"absent", absent},
                           {"listed", std::vector{absent}}})) ==
        R"({"json":1,"pairs":[["k","v"]],"object":{},"list":[],"null":null,"listed":[null]})");
}

TEST_CASE("ids, states and times are written as their names and milliseconds") {
  CHECK(to_text(object_of({{"id", AgentId{"a"}},
                           {"state", CouncilStatus::open},
                           {"time", from_milliseconds(5)}})) ==
        R"({"id":"a","state":"open","time":5})");
}

TEST_CASE("values are the same whatever the order of their keys") {
  CHECK(is_same_json(json(R"([{"a": 1, "b": {"c": 2, "d": 3}}])"),
                     json(R"([{"b": {"d": 3, "c": 2.0}, "a": 1}])")));
  CHECK(is_same_json(to_json(1), to_json(1U)));
  const auto [one, other] = GENERATE(table<const char*, const char*>({
      {"[1, 2]", "[2, 1]"},
      {R"({"a": null})", R"({"b": null})"},
      {R"({"a": 1})", R"({"a": 1, "b": 1})"},
      {"-1", "18446744073709551615"},
      {"9007199254740993", "9007199254740992"},
      {"0", "false"},
      {"true", "false"},
      {"{}", "[]"},
      {R"("a")", R"("b")"},
  }));
  CHECK_FALSE(is_same_json(json(one), json(other)));
  CHECK_FALSE(is_same_json(json(other), json(one)));
}

TEST_CASE("a number is an integer only if it is whole and fits") {
  CHECK(integer_in(json("2.0")) == 2);
  CHECK(integer_in(json("-9223372036854775808")) == INT64_MIN);
  CHECK(unsigned_in(json("18446744073709551615")) == UINT64_MAX);
  CHECK_FALSE(unsigned_in(json("-1")));
  for (const auto* text : {"2.5", "9223372036854775808", "9.3e18", "1e999", "true", R"("2")"})
    CHECK_FALSE(integer_in(json(text)));
}

TEST_CASE("a value of another type reads as empty, or is rejected") {
  for (const auto* text : {"null", "5", "true"}) {
    const auto scalar = json(text);
    CHECK(items_in(scalar).empty());
    CHECK(members_in(scalar).empty());
    CHECK(member_at(scalar, {"a", "b"}).is_null());
    CHECK_THROWS_AS(as_object(scalar), std::invalid_argument);
    CHECK_THROWS_AS(as_string(scalar), std::invalid_argument);
  }
  CHECK(member_of(json("{}"), "missing").is_null());
}

TEST_CASE("bytes that are not UTF-8 are replaced in keys and values, unless the text is stored") {
  const Json value = object_of({{"\xff", "a\xe5\xae"}});
  CHECK(to_text(value) == R"({"�":"a��"})");
  CHECK(to_verbatim_text(value) == "{\"\xff\":\"a\xe5\xae\"}");
}

}  // namespace
}  // namespace meshledger::testing
