#include "mcp/arguments.hpp"

#include "mcp/catalog.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using mcp::Shape;
using Type = Shape::Type;

Json example_of(const Shape& shape) {
  switch (shape.type) {
    case Type::boolean:
      return true;
    case Type::integer:
    case Type::number:
      return 1;
    case Type::string:
      return "a/b";
    case Type::choice:
      return to_json(shape.choices.front());
    case Type::list:
      return JsonArray(1, example_of(*shape.element));
    case Type::map:
    case Type::object:
      break;
  }
  JsonObject object;
  for (const auto& property : shape.properties) object[property.name] = example_of(*property.shape);
  return object;
}

std::string fault_in(Json arguments, const Shape& shape) {
  const auto refusal = mcp::admit(arguments, shape);
  return refusal ? refusal->message : "";
}

TEST_CASE("every tool refuses by name an argument that is missing or of the wrong type") {
  for (const auto& tool : mcp::catalog()) {
    CHECK(fault_in(example_of(tool.input), tool.input).empty());
    for (const auto& property : tool.input.properties) {
      CAPTURE(tool.name, property.name);
      const auto named = fmt::format("'{}'", property.name);
      auto arguments = example_of(tool.input);
      arguments.at(property.name) =
          property.shape->type == Type::boolean ? json("0") : json("true");
      CHECK_THAT(fault_in(arguments, tool.input), mentions(named + " must be"));

      arguments.at(property.name) = nullptr;
      CHECK(fault_in(arguments, tool.input).starts_with(named + " is required") ==
            property.is_required);
    }
  }
}

TEST_CASE("a quoted value is read as its declared type, and a string never is") {
  using namespace mcp::shapes;
  const auto shape =
      object({optional("n", integer(1, 9), ""), optional("b", boolean(), ""),
              optional("l", list_of(text(9), 0, 2), ""), optional("s", text(9), "")});
  auto arguments = json(R"({"n": "5", "b": "false", "l": "[\"7\"]", "s": "5", "unknown": 1})");
  CHECK_FALSE(mcp::admit(arguments, shape));
  CHECK(arguments == json(R"({"n": 5, "b": false, "l": ["7"], "s": "5"})"));

  for (const auto* wrong : {R"({"n": "5.5"})", R"({"n": "\"5\""})", R"({"n": "null"})",
                            R"({"n": 18446744073709551615})", R"({"n": 1e999})", R"({"b": "1"})",
                            R"({"b": "False"})", R"({"l": "7"})", R"({"l": [7]})", R"({"s": 5})"}) {
    CAPTURE(wrong);
    CHECK_THAT(fault_in(json(wrong), shape), mentions("must be"));
  }
}

TEST_CASE("limits count bytes, and a fault deep in a batch is named by its path") {
  const auto& shape = mcp::find_tool("send_messages")->input;
  const auto with = [&](std::string_view key, const std::string& value) {
    auto arguments = example_of(shape);
    arguments.at("messages").at(0).at(key) = value;
    return fault_in(arguments, shape);
  };
  CHECK(with("payload", std::string(65'536, 'x')).empty());
  CHECK(with("payload", std::string(65'535, 'x') + "é") ==
        "'messages[0].payload' must be a string of at most 65536 bytes, not 65537");
  CHECK(with("fleet_id", std::string(200, 'x')).empty());
  CHECK_THAT(with("fleet_id", std::string(201, 'x')), mentions("at most 200 bytes"));
  CHECK_THAT(with("fleet_id", " \t"), mentions("non-blank"));
  CHECK_THAT(with("type", "Alert"), mentions("one of handoff, question"));
}

}  // namespace
}  // namespace meshledger::testing
