#include <algorithm>

#include "mcp/input/validation.hpp"
#include "mcp/tools/catalog.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using mcp::InputSchema;
using Type = InputSchema::Type;

Json example_of(const InputSchema& schema, int& serial);

/// With every property that its earlier ones allow.
Json example_of_object(const InputSchema& schema, int& serial) {
  Json object = JsonObject{};
  for (const auto& property : schema.properties) {
    if (property.name == "token") continue;
    // An observation must be of a candidate.
    set_member(as_object(object), property.name,
               property.name == "candidate_id" ? "c" : example_of(*property.schema, serial));
    if (property.condition)
      set_member(as_object(object), property.condition->key, property.condition->value);
  }
  return object;
}

/// Words differ and numbers ascend, which is what the constraints between properties ask.
Json example_of(const InputSchema& schema, int& serial) {
  switch (schema.type) {
    case Type::boolean:
      return true;
    case Type::integer:
      return schema.least >= 0 ? schema.least : ++serial;
    case Type::number:
      return ++serial;
    case Type::string:
      if (schema.pattern.starts_with("^(local|")) return "local";
      return to_json(schema.pattern.ends_with("{64}$") ? Digest{}.hex()
                                                       : fmt::format("t_{}", ++serial));
    case Type::choice:
      return to_json(schema.choices.front());
    case Type::list:
      return JsonArray(1, example_of(*schema.element, serial));
    case Type::map:
    case Type::object:
      break;
  }
  return example_of_object(schema, serial);
}

Json example_of(const InputSchema& schema) {
  int serial = 0;
  return example_of(schema, serial);
}

/// A value in a tool's arguments, at any depth.
struct Place {
  const InputSchema* schema;
  std::string path{};
  std::string pointer{};
  bool is_required = false;
};

void add_places_in(const Place& outer, std::vector<Place>& places) {
  std::vector<Place> inner;
  if (outer.schema->type == Type::list) {
    inner.push_back({.schema = outer.schema->element.get(),
                     .path = outer.path + "[0]",
                     .pointer = outer.pointer + "/0"});
  }
  for (const auto& property : outer.schema->properties) {
    inner.push_back(
        {.schema = property.schema.get(),
         .path = fmt::format("{}{}{}", outer.path, outer.path.empty() ? "" : ".", property.name),
         .pointer = fmt::format("{}/{}", outer.pointer, property.name),
         .is_required = property.is_required || property.own != mcp::Property::Default::none});
  }
  for (const auto& place : inner) {
    places.push_back(place);
    add_places_in(place, places);
  }
}

std::vector<Json> wrong_values_for(Type type) {
  std::vector<Json> values;
  if (type != Type::boolean) values.emplace_back(true);
  if (type != Type::number && type != Type::string) values.emplace_back(0.5);
  if (type != Type::string) values.emplace_back("no such thing");
  if (type != Type::list) values.emplace_back(JsonArray{});
  if (type != Type::map && type != Type::object) values.emplace_back(JsonObject{});
  return values;
}

std::string first_error_in(Json arguments, const InputSchema& schema) {
  const auto refusal = mcp::validate(arguments, schema);
  return refusal ? refusal->message : "";
}

TEST_CASE("every tool refuses by name an argument that is missing or of the wrong type") {
  Ledger ledger;
  for (const auto& tool : mcp::catalog()) {
    CAPTURE(tool.name);
    auto example = example_of(tool.input);
    REQUIRE(first_error_in(example, tool.input).empty());
    std::vector<Place> places;
    add_places_in({.schema = &tool.input}, places);
    for (const auto& [schema, path, pointer, is_required] : places) {
      const auto named = fmt::format("invalid_argument: '{}' ", path);
      auto arguments = example;
      auto& parent = at_pointer(arguments, pointer.substr(0, pointer.rfind('/')));
      const auto key = pointer.substr(pointer.rfind('/') + 1);
      for (const auto& wrong : wrong_values_for(schema->type)) {
        (parent.is_array() ? parent.at(0) : parent[key]) = wrong;
        CHECK_THAT(ledger.refusal_of(tool.name, arguments), mentions(named + "must be"));
      }
      if (!is_required) continue;
      as_object(parent).erase(key);
      CHECK_THAT(ledger.refusal_of(tool.name, arguments), mentions(named + "is required"));
    }
  }
}

TEST_CASE("a closed input refuses an unknown key and a null, in every object that it holds") {
  for (const auto* name :
       {"recommend_route", "compile_route_candidates", "plan_speculative_backlog"}) {
    const auto& input = mcp::find_tool(name)->input;
    std::vector<Place> places;
    add_places_in({.schema = &input}, places);
    for (const auto& place : places) {
      auto arguments = example_of(input);
      auto& value = at_pointer(arguments, place.pointer);
      if (value.is_object()) {
        value["extra"] = 1;
        CHECK(first_error_in(arguments, input) ==
              fmt::format("'{}.extra' is not allowed", place.path));
      }
      value = nullptr;
      CHECK_THAT(first_error_in(arguments, input),
                 mentions(fmt::format("'{}' must be", place.path)));
    }
  }
}

TEST_CASE("a quoted value is read as its declared type, and a string never is") {
  using namespace mcp::schemas;
  const auto schema =
      object({optional("n", integer(1, 9), ""), optional("b", boolean(), ""),
              optional("l", list_of(text(9), 0, 2), ""), optional("s", text(9), "")});
  auto arguments = json(R"({"n": "5", "b": "false", "l": "[\"7\"]", "s": "5", "unknown": 1})");
  CHECK_FALSE(mcp::validate(arguments, schema));
  CHECK(arguments == json(R"({"n": 5, "b": false, "l": ["7"], "s": "5"})"));

  for (const auto* wrong : {R"({"n": "5.5"})", R"({"n": "\"5\""})", R"({"n": "null"})",
                            R"({"n": 18446744073709551615})", R"({"n": 1e999})", R"({"b": "1"})",
                            R"({"b": "False"})", R"({"l": "7"})", R"({"l": [7]})", R"({"s": 5})"}) {
    CAPTURE(wrong);
    CHECK_THAT(first_error_in(json(wrong), schema), mentions("must be"));
  }
}

TEST_CASE("limits count bytes, and a fault deep in a batch is named by its path") {
  const auto& schema = mcp::find_tool("send_messages")->input;
  const auto with = [&](std::string_view key, const std::string& value) {
    auto arguments = example_of(schema);
    arguments.at("messages").at(0).at(key) = value;
    return first_error_in(arguments, schema);
  };
  CHECK(with("payload", std::string(65'536, 'x')).empty());
  CHECK(with("payload", std::string(65'535, 'x') + "é") ==
        "'messages[0].payload' must be a string of at most 65536 bytes, not 65537");
  CHECK(with("fleet_id", std::string(200, 'x')).empty());
  CHECK_THAT(with("fleet_id", std::string(201, 'x')), mentions("at most 200 bytes"));
  CHECK_THAT(with("fleet_id", " \t"), mentions("non-blank"));
  CHECK_THAT(with("fleet_id", "\u00a0\u3000"), mentions("non-blank"));
  CHECK_THAT(with("type", "Alert"), mentions("one of handoff, question"));
}

}  // namespace
}  // namespace meshledger::testing
