#include "mcp/shape.hpp"

#include <fmt/ranges.h>

#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using Type = Shape::Type;

JsonObject json_schema_of(const std::vector<Property>& properties) {
  JsonObject members;
  JsonArray required;
  for (const auto& property : properties) {
    auto schema = json_schema_of(*property.shape);
    // The server's instructions say to leave out one's own ids, whose names are plain enough.
    if (!property.description.empty() && property.own == Property::Default::none)
      schema["description"] = property.description;
    members[property.name] = std::move(schema);
    if (property.is_required) required.emplace_back(property.name);
  }
  auto schema = object_of({{"type", "object"}, {"properties", std::move(members)}});
  if (!required.empty()) schema["required"] = std::move(required);
  return schema;
}

}  // namespace

JsonObject json_schema_of(const Shape& shape) {
  const auto least = shape.least > 0 ? std::optional{shape.least} : std::nullopt;
  switch (shape.type) {
    case Type::boolean:
      return object_of({{"type", "boolean"}});
    case Type::integer:
      return object_of({{"type", "integer"}, {"minimum", shape.least}, {"maximum", shape.most}});
    case Type::number:
      return object_of({{"type", "number"}});
    case Type::string:
      // No model comes near the bounds of an id, and saying them would take a fifth of the list.
      if (std::cmp_equal(shape.most, limits::id_bytes)) return object_of({{"type", "string"}});
      // JSON Schema counts characters, so this admits some strings that have too many bytes.
      return object_of({{"type", "string"}, {"minLength", least}, {"maxLength", shape.most}});
    case Type::choice:
      return object_of({{"type", "string"}, {"enum", shape.choices}});
    case Type::list:
      return object_of({{"type", "array"},
                        {"items", json_schema_of(*shape.element)},
                        {"minItems", least},
                        {"maxItems", shape.most}});
    case Type::map:
      return object_of({{"type", "object"},
                        {"additionalProperties", json_schema_of(*shape.element)},
                        {"maxProperties", shape.most}});
    case Type::object:
      break;
  }
  return json_schema_of(shape.properties);
}

std::string describe(const Shape& shape) {
  switch (shape.type) {
    case Type::boolean:
      return "a boolean";
    case Type::integer:
      return fmt::format("an integer from {} to {}", shape.least, shape.most);
    case Type::number:
      return "a number";
    case Type::string:
      return fmt::format("a {}string of at most {} bytes", shape.least > 0 ? "non-blank " : "",
                         shape.most);
    case Type::choice:
      return fmt::format("one of {}", fmt::join(shape.choices, ", "));
    case Type::list:
      return fmt::format("an array of {} to {} items", shape.least, shape.most);
    case Type::map:
      return fmt::format("an object of at most {} keys", shape.most);
    case Type::object:
      break;
  }
  return "an object";
}

namespace shapes {

Property required(std::string_view name, Shape shape, std::string_view description) {
  auto property = optional(name, std::move(shape), description);
  property.is_required = true;
  return property;
}

Property optional(std::string_view name, Shape shape, std::string_view description) {
  return {
      .name = name, .shape = std::make_shared<Shape>(std::move(shape)), .description = description};
}

Property own_agent(std::string_view name, std::string_view description) {
  auto property = optional(name, agent_reference(), description);
  property.own = Property::Default::own_agent;
  return property;
}

Property own_fleet(std::string_view name, std::string_view description) {
  auto property = optional(name, fleet_reference(), description);
  property.own = Property::Default::own_fleet;
  return property;
}

Shape object(std::vector<Property> properties) {
  return {.type = Type::object, .properties = std::move(properties)};
}

Shape by_agent(Shape values, std::int64_t most) {
  return {.type = Type::map,
          .most = most,
          .element = std::make_shared<Shape>(std::move(values)),
          .referent = Shape::Referent::agent};
}

Shape list_of(Shape items, std::int64_t least, std::int64_t most) {
  return {.type = Type::list,
          .least = least,
          .most = most,
          .element = std::make_shared<Shape>(std::move(items))};
}

Shape words(std::int64_t most_bytes) {
  return {.type = Type::string, .least = 1, .most = most_bytes};
}

Shape identifier() { return words(limits::id_bytes); }

Shape agent_reference() {
  auto shape = identifier();
  shape.referent = Shape::Referent::agent;
  return shape;
}

Shape fleet_reference() {
  auto shape = identifier();
  shape.referent = Shape::Referent::fleet;
  return shape;
}

Shape cursor() { return moment(); }

Shape moment() {
  auto shape = identifier();
  shape.takes_number = true;
  return shape;
}

Shape text(std::int64_t most_bytes) { return {.type = Type::string, .most = most_bytes}; }

Shape one_of(std::vector<std::string_view> choices) {
  return {.type = Type::choice, .choices = std::move(choices)};
}

Shape boolean() { return {.type = Type::boolean}; }

Shape integer(std::int64_t least, std::int64_t most) {
  return {.type = Type::integer, .least = least, .most = most};
}

Shape number() { return {.type = Type::number}; }

}  // namespace shapes
}  // namespace meshledger::mcp
