#include "platform/formats/json/json.hpp"
#include "platform/limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("a slip in JSON that a person wrote is named, with its line") {
  const auto complaint = [](std::string_view text) { return parse_json(text).error(); };
  CHECK(
      complaint("{\n\"a\": 1,\n}") ==
      R"(invalid JSON at line 3, after the key "a": '}' is out of place; is there a comma before it?)");
  CHECK(complaint("// mine\n{}") == "invalid JSON at byte 0: JSON has no comments");
  CHECK_THAT(complaint("```json\n{}\n```"), mentions("code fence"));
  CHECK_THAT(complaint("[1,]"), mentions("is there a comma before it?"));
  CHECK_THAT(complaint("[tru]"), mentions("invalid literal"));
  CHECK_THAT(complaint("[1.]"), mentions("invalid number"));
}

TEST_CASE("only one byte order mark is passed over") {
  CHECK(parse_json("\uFEFF{}"));
  CHECK(parse_json("\uFEFF\uFEFF{}").error() == "invalid JSON at byte 0: syntax error");
  // In UTF-8, this starts with the same byte as the mark.
  CHECK(parse_json("\uFF01").error() == "invalid JSON at byte 0: syntax error");
}

TEST_CASE("a null byte is not taken for the end of the text") {
  const auto before = GENERATE(as<std::string>{}, "", "[", "[1", "[\"a");
  CHECK_THAT(parse_json(before + '\0' + "]").error(),
             mentions(fmt::format("at byte {}: a null byte", before.size())));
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

TEST_CASE("a number that no double can hold is infinite, and changes no other value") {
  CHECK(to_text(json(R"([1e999, -2E308, 1E1, "1E999", 1e-999, {"1e999": 1.5E+400}])")) ==
        R"([1e999,-1e999,10,"1E999",0,{"1e999":1e999}])");
  CHECK(to_text(json(std::string(400, '9'))) == "1e999");
  for (const auto* text : {"[1e999, 01e999]", "[1e999, 1.e999]", "[1e999.5]", "[1e999, 1e999e1]"})
    CHECK_FALSE(parse_json(text));
}

TEST_CASE("a string is read alike wherever an escape or a wide character is in it") {
  const auto [written, meant] = GENERATE(table<std::string, std::string>({
      {"", ""},
      {R"(\")", "\""},
      {R"(\\)", "\\"},
      {R"(\n)", "\n"},
      {R"(\/)", "/"},
      {R"(\u0001)", "\x01"},
      {"é", "é"},
      {"\x7f", "\x7f"},
  }));
  for (std::size_t place = 0; place <= 17; ++place) {
    const auto around = [place](const std::string& middle) {
      return std::string(place, 'x') + middle + std::string(17 - place, 'y');
    };
    const auto parsed = json(fmt::format(R"({{"{0}": ["{0}", "", "z"]}})", around(written)));
    REQUIRE(parsed == Json(object_of({{around(meant), Names{around(meant), "", "z"}}})));
    // The library's own parser and serializer are the reference.
    REQUIRE(to_text(parsed) == parsed.dump());
    REQUIRE_FALSE(parse_json('"' + around("\t") + '"'));
  }
}

TEST_CASE("half of a surrogate pair is an error, unless JavaScript wrote it") {
  const auto* text = R"(["\ud83d", "\ude00x", "\ud83d\ude00", "\\ud83d"])";
  CHECK_THAT(parse_json(text).error(), mentions("surrogate"));
  CHECK(to_text(*parse_javascript_json(text)) == R"(["�","�x","😀","\\ud83d"])");
}

TEST_CASE("settings may have comments and trailing commas") {
  const auto* text = "// \"one\n{\"a\": [1, /* ] */ ], \"//\": \",]\", /* \" */ } // end";
  CHECK(to_text(*parse_settings_json(text)) == R"({"a":[1],"//":",]"})");
  for (const auto* broken : {"[,]", "{,}", "[1,,]", R"({"a":,})", "{} /* open", "[1 / 2]"})
    CHECK_FALSE(parse_settings_json(broken));
  CHECK_THAT(parse_settings_json("{\"a\": /* open").error(), mentions("it is cut off"));
  CHECK_THAT(parse_settings_json("/* 1\n2 */\n{\"a\" 1}").error(), mentions("line 3"));
}

TEST_CASE("an error gives the place and the key, and quotes no value") {
  const auto text = GENERATE(as<std::string>{}, R"("hunter2" "hunter2"})", "hunter2}",
                             "\"hunter2\n\"}", R"("hunter2\x"})", R"("hunter2)",
                             R"("hunter2 - x; last read\ud800"})", "\"hunter2\xff\"}");
  const auto error = parse_json(R"({"token": )" + text).error();
  CHECK_THAT(error, mentions(R"(after the key "token": )"));
  CHECK_THAT(error, !mentions("unter2"));
  CHECK_THAT(parse_json(R"({"first": "long enough", "b": ?})").error(), mentions("at byte 30,"));
}

TEST_CASE("nesting and the number of values are limited") {
  CHECK_THAT(parse_json(std::string(500'000, '[')).error(), mentions("nested too deep"));
  std::string objects;
  for (std::size_t level = 0; level <= limits::json_depth; ++level) objects += R"({"a":)";
  CHECK_THAT(parse_json(objects).error(), mentions("nested too deep"));
  std::string values = "[";
  for (std::size_t count = 0; count < limits::json_values; ++count) values += "0,";
  CHECK_THAT(parse_json(values + "0]").error(), mentions("too many values"));
}

}  // namespace
}  // namespace meshledger::testing
