#include "mcp/input/shape.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using Type = Shape::Type;

using Sign = Shape::Sign;

template <class T>
std::optional<T> only_if(bool is_so, T value) {
  return is_so ? std::optional{value} : std::nullopt;
}

JsonObject schema_of_object(const Shape& object) {
  JsonObject members;
  JsonArray required;
  for (const auto& property : object.properties) {
    auto schema = json_schema_of(*property.shape);
    // The server's instructions say to leave out one's own ids, whose names are plain enough.
    if (const auto words = explain(object, property);
        !words.empty() && property.own == Property::Default::none)
      schema["description"] = words;
    members[property.name] = std::move(schema);
    if (property.is_required && !property.condition) required.emplace_back(property.name);
  }
  return object_of({{"type", "object"},
                    {"properties", std::move(members)},
                    {"required", only_if(!required.empty(), required)},
                    {"additionalProperties", only_if(object.is_closed, false)}});
}

JsonObject schema_of_type(const Shape& shape) {
  const auto least = only_if(shape.least > 0, shape.least);
  switch (shape.type) {
    case Type::boolean:
      return object_of({{"type", "boolean"}});
    case Type::integer:
      return object_of({{"type", "integer"}, {"minimum", shape.least}, {"maximum", shape.most}});
    case Type::number:
      return object_of({{"type", "number"}, {"minimum", only_if(shape.sign != Sign::any, 0)}});
    case Type::string:
      // No model comes near the bounds of an id, and saying them would take a fifth of the list.
      if (std::cmp_equal(shape.most, limits::id_bytes) && shape.pattern.empty())
        return object_of({{"type", "string"}});
      // JSON Schema counts characters, so this admits some strings that have too many bytes.
      return object_of({{"type", "string"},
                        {"minLength", least},
                        {"maxLength", shape.most},
                        {"pattern", only_if(!shape.pattern.empty(), shape.pattern)}});
    case Type::choice:
      return object_of({{"type", "string"}, {"enum", shape.choices}});
    case Type::list:
      return object_of({{"type", "array"},
                        {"items", json_schema_of(*shape.element)},
                        {"minItems", least},
                        {"maxItems", shape.most},
                        {"uniqueItems", only_if(shape.distinct_by.has_value(), true)}});
    case Type::map:
      if (!shape.element) return object_of({{"type", "object"}});
      return object_of({{"type", "object"},
                        {"additionalProperties", json_schema_of(*shape.element)},
                        {"maxProperties", shape.most}});
    case Type::object:
      break;
  }
  return schema_of_object(shape);
}

std::string describe_string(const Shape& shape) {
  const auto* units = shape.measure == Shape::Measure::bytes ? "bytes" : "characters";
  if (!shape.pattern.empty())
    return fmt::format("a string of at most {} {} that matches `{}`", shape.most, units,
                       shape.pattern);
  return fmt::format("a {}string of at most {} {}", shape.least > 0 ? "non-blank " : "", shape.most,
                     units);
}

std::string describe_type(const Shape& shape) {
  switch (shape.type) {
    case Type::boolean:
      return shape.constant ? fmt::to_string(*shape.constant) : "a boolean";
    case Type::integer:
      return fmt::format("an integer from {} to {}", shape.least, shape.most);
    case Type::number:
      if (shape.sign == Sign::any) return "a number";
      return shape.sign == Sign::positive ? "a number above 0" : "a number from 0 up";
    case Type::string:
      return describe_string(shape);
    case Type::choice:
      return fmt::format("{}{}", shape.choices.size() > 1 ? "one of " : "",
                         fmt::join(shape.choices, ", "));
    case Type::list:
      return fmt::format("an array of {} to {} {}items", shape.least, shape.most,
                         shape.distinct_by ? "distinct " : "");
    case Type::map:
      return fmt::format("an object of at most {} {}", shape.most,
                         shape.element ? "keys" : "bytes");
    case Type::object:
      break;
  }
  return "an object";
}

}  // namespace

Property Property::when(std::string_view key, Json value) && {
  condition = Condition{.key = key, .value = std::move(value)};
  return std::move(*this);
}

Shape Shape::or_null() && {
  is_nullable = true;
  return std::move(*this);
}

Shape Shape::plain() && {
  is_plain = true;
  return std::move(*this);
}

Shape Shape::matching(std::string_view expression) && {
  pattern = expression;
  return std::move(*this);
}

Shape Shape::distinct(std::string_view key) && {
  distinct_by = key;
  return std::move(*this);
}

Shape Shape::naming_unknown_keys(std::string_view form) && {
  unknown_key = form;
  return std::move(*this);
}

Shape Shape::where(std::string_view key, std::string_view demand,
                   std::function<bool(inspect::Field object)> holds) && {
  constraints.push_back(
      {.key = key, .demand = demand, .offender = [holds = std::move(holds)](inspect::Field object) {
         return only_if(!holds(object), std::string{});
       }});
  return std::move(*this);
}

Shape Shape::where_each(std::string_view key, std::string_view member, std::string_view demand,
                        bool (*holds)(inspect::Field object, inspect::Field item)) && {
  const auto offender = [=](inspect::Field object) {
    const auto items = object[key].items();
    const auto item = std::ranges::find_if_not(items, std::bind_front(holds, object));
    return only_if(item != items.end(), fmt::format("[{}]{}{}", item - items.begin(),
                                                    member.empty() ? "" : ".", member));
  };
  constraints.push_back({.key = key, .demand = demand, .offender = offender});
  return std::move(*this);
}

JsonObject json_schema_of(const Shape& shape) {
  auto schema = schema_of_type(shape);
  if (shape.is_nullable) schema["type"] = JsonArray{schema["type"], "null"};
  return schema;
}

std::string describe(const Shape& shape) {
  return describe_type(shape) + (shape.is_nullable ? ", or null" : "");
}

std::string explain(const Shape& object, const Property& property) {
  std::vector<std::string> sentences{std::string{property.description}};
  const auto& shape = *property.shape;
  if (const auto& condition = property.condition) {
    sentences.push_back(fmt::format("{} if {} is {}.", property.is_required ? "Given just" : "Only",
                                    condition->key, to_text(condition->value)));
  }
  if (shape.constant || shape.sign == Sign::positive)
    sentences.push_back(fmt::format("It must be {}.", describe(shape)));
  const auto add_demands = [&](const Shape& owner, std::string_view key) {
    for (const auto& constraint : owner.constraints) {
      if (constraint.key == key) sentences.push_back(fmt::format("It {}.", constraint.demand));
    }
  };
  add_demands(object, property.name);
  add_demands(shape, "");
  std::erase(sentences, "");
  return fmt::to_string(fmt::join(sentences, " "));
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

Shape closed(std::vector<Property> properties) {
  return {.type = Type::object, .properties = std::move(properties), .is_closed = true};
}

Shape by_agent(Shape values, std::int64_t most) {
  return {.type = Type::map,
          .most = most,
          .element = std::make_shared<Shape>(std::move(values)),
          .referent = Shape::Referent::voter};
}

Shape any_object(std::int64_t most_bytes) { return {.type = Type::map, .most = most_bytes}; }

Shape list_of(Shape items, std::int64_t least, std::int64_t most) {
  return {.type = Type::list,
          .least = least,
          .most = most,
          .element = std::make_shared<Shape>(std::move(items))};
}

Shape words(std::int64_t most_bytes) {
  return {.type = Type::string, .least = 1, .most = most_bytes};
}

Shape label(std::int64_t most_units) {
  return {
      .type = Type::string, .least = 1, .most = most_units, .measure = Shape::Measure::utf16_units};
}

Shape identifier() { return words(limits::id_bytes); }

Shape sha256_hex() { return words(2 * Digest::size).matching("^[0-9a-f]{64}$"); }

Shape reference(Shape::Referent referent) {
  auto shape = identifier();
  shape.referent = referent;
  return shape;
}

Shape agent_reference() { return reference(Shape::Referent::agent); }
Shape fleet_reference() { return reference(Shape::Referent::fleet); }
Shape run_reference() { return reference(Shape::Referent::run); }
Shape message_reference() { return reference(Shape::Referent::message); }
Shape task_reference() { return reference(Shape::Referent::task); }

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

Shape always(bool value) { return {.type = Type::boolean, .constant = value}; }

Shape integer(std::int64_t least, std::int64_t most) {
  return {.type = Type::integer, .least = least, .most = most};
}

Shape number(Shape::Sign sign) { return {.type = Type::number, .sign = sign}; }

}  // namespace shapes
}  // namespace meshledger::mcp
