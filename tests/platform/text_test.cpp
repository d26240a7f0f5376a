#include "platform/formats/json/json.hpp"
#include "platform/formats/json/outline.hpp"
#include "platform/formats/json/writer.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("nothing that could steer a terminal is printable") {
  CHECK(printable("a\x1b[2J\r\n\x7f\xc2\x9b审🚀") == R"(a\u001b[2J\u000d\u000a\u007f\u009b审🚀)");
  CHECK(printable(utf8_of({U'a', 0x202e, U'b'})) == R"(a\u202eb)");
}

TEST_CASE("text is cut between characters") {
  CHECK(cut("审查员", 3) == "审查员");
  CHECK(cut("审查员们", 3) == "审查…");
  CHECK(last_characters("审查员", 2) == "查员");
}

TEST_CASE("columns are aligned by what a terminal shows") {
  CHECK(columns({{"审查员", "a"}, {"e\u0301", "b"}, {"🚀", "c"}}) ==
        "审查员  a\ne\u0301       b\n🚀      c\n");
}

TEST_CASE("bytes that are not UTF-8 are replaced, and take nothing else with them") {
  CHECK(as_utf8("a\xff\xe5\xae\"") == "a���\"");
  CHECK(to_text(object_of({{"k", "\xe5"}})) == R"({"k":"�"})");
}

TEST_CASE("JSON is refused with its cause and the nearest key") {
  const auto [text, cause] = GENERATE(table<std::string, const char*>({
      {"{\"a\": \"x\", \"payload\": \"\xff\"}", R"(after the key "payload": invalid UTF-8)"},
      {"{\"payload\": \"ab\xc3(\"}", R"(after the key "payload": invalid UTF-8)"},
      {R"({"note": "\ud83d"})", R"(after the key "note")"},
      {std::string(65, '[') + std::string(65, ']'), "the limit is 64 levels"},
      {R"({"a": )", "it is cut off"},
      {std::string{"{}\0{}", 5}, "extra data"},
  }));
  CHECK_THAT(parse_json(text).error(), mentions(cause));
}

TEST_CASE("JSON may have a byte-order mark, CRLF and 64 levels") {
  CHECK(to_text(*parse_json("\xEF\xBB\xBF{\r\n\"a\": 1}\r\n")) == R"({"a":1})");
  CHECK(parse_json(std::string(64, '[') + std::string(64, ']')));
}

TEST_CASE("an outline finds the outermost id, and no other") {
  CHECK(outline_of(R"({"params": {"id": 1, "s": "\"id\": 2 }"}, "id":"x,y"})").id == R"("x,y")");
  CHECK(outline_of(R"({"params": {"id": 1}})").id.empty());
  CHECK_FALSE(outline_of(R"({"id": 1, "params": {)").is_balanced);
}

TEST_CASE("written JSON has two spaces a level, and plain fractions") {
  CHECK(to_indented_text(*parse_json(R"({"a": [0.5, {}], "b": []})")) ==
        "{\n  \"a\": [\n    0.5,\n    {}\n  ],\n  \"b\": []\n}\n");
}

}  // namespace
}  // namespace meshledger::testing
