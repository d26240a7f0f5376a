#include "mcp/input/input_schema.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "platform/crypto/digest.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using Type = InputSchema::Type;

using Sign = InputSchema::Sign;

template <class T>
std::optional<T> only_if(bool is_so, T value) {
  return is_so ? std::optional{value} : std::nullopt;
}

JsonObject schema_of_object(const InputSchema& object) {
  JsonObject members;
  JsonArray required;
  for (const auto& property : object.properties) {
    auto json_schema = json_schema_of(*property.schema);
    // The server's instructions say to leave out one's own ids, whose names are plain enough.
    if (const auto words = explain(object, property);
        !words.empty() && property.own == Property::Default::none)
      set_member(json_schema, "description", words);
    set_member(members, property.name, std::move(json_schema));
    if (property.is_required && !property.condition) required.emplace_back(property.name);
  }
  return object_of({{"type", "object"},
                    {"properties", std::move(members)},
                    {"required", only_if(!required.empty(), required)},
                    {"additionalProperties", only_if(object.is_closed, false)}});
}

JsonObject schema_of_type(const InputSchema& schema) {
  const auto least = only_if(schema.least > 0, schema.least);
  switch (schema.type) {
    case Type::boolean:
      return object_of({{"type", "boolean"}});
    case Type::integer:
      return object_of({{"type", "integer"}, {"minimum", schema.least}, {"maximum", schema.most}});
    case Type::number:
      return object_of({{"type", "number"}, {"minimum", only_if(schema.sign != Sign::any, 0)}});
    case Type::string:
      // No model comes near the bounds of an id, and saying them would take a fifth of the list.
      if (std::cmp_equal(schema.most, limits::id_bytes) && schema.pattern.empty())
        return object_of({{"type", "string"}});
      // JSON Schema counts characters, so this admits some strings that have too many bytes.
      return object_of({{"type", "string"},
                        {"minLength", least},
                        {"maxLength", schema.most},
                        {"pattern", only_if(!schema.pattern.empty(), schema.pattern)}});
    case Type::choice:
      return object_of({{"type", "string"}, {"enum", schema.choices}});
    case Type::list:
      return object_of({{"type", "array"},
                        {"items", json_schema_of(*schema.element)},
                        {"minItems", least},
                        {"maxItems", schema.most},
                        {"uniqueItems", only_if(schema.distinct_by.has_value(), true)}});
    case Type::map:
      if (!schema.element) return object_of({{"type", "object"}});
      return object_of({{"type", "object"},
                        {"additionalProperties", json_schema_of(*schema.element)},
                        {"maxProperties", schema.most}});
    case Type::object:
      break;
  }
  return schema_of_object(schema);
}

std::string describe_string(const InputSchema& schema) {
  const auto* units = schema.measure == InputSchema::Measure::bytes ? "bytes" : "characters";
  if (!schema.pattern.empty())
    return fmt::format("a string of at most {} {} that matches `{}`", schema.most, units,
                       schema.pattern);
  return fmt::format("a {}string of at most {} {}", schema.least > 0 ? "non-blank " : "",
                     schema.most, units);
}

std::string describe_type(const InputSchema& schema) {
  switch (schema.type) {
    case Type::boolean:
      return schema.constant ? fmt::to_string(*schema.constant) : "a boolean";
    case Type::integer:
      return fmt::format("an integer from {} to {}", schema.least, schema.most);
    case Type::number:
      if (schema.sign == Sign::any) return "a number";
      return schema.sign == Sign::positive ? "a number above 0" : "a number from 0 up";
    case Type::string:
      return describe_string(schema);
    case Type::choice:
      return fmt::format("{}{}", schema.choices.size() > 1 ? "one of " : "",
                         fmt::join(schema.choices, ", "));
    case Type::list:
      return fmt::format("an array of {} to {} {}items", schema.least, schema.most,
                         schema.distinct_by ? "distinct " : "");
    case Type::map:
      return fmt::format("an object of at most {} {}", schema.most,
                         schema.element ? "keys" : "bytes");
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

InputSchema InputSchema::or_null() && {
  is_nullable = true;
  return std::move(*this);
}

InputSchema InputSchema::plain() && {
  is_plain = true;
  return std::move(*this);
}

InputSchema InputSchema::matching(std::string_view expression) && {
  pattern = expression;
  return std::move(*this);
}

InputSchema InputSchema::distinct(std::string_view key) && {
  distinct_by = key;
  return std::move(*this);
}

InputSchema InputSchema::refusing(std::string_view key, std::string_view advice) && {
  misplaced_keys.emplace_back(key, advice);
  return std::move(*this);
}

InputSchema InputSchema::naming_unknown_keys(std::string_view form) && {
  unknown_key = form;
  return std::move(*this);
}

InputSchema InputSchema::where(std::string_view key, std::string_view demand,
                               std::function<bool(inspect::Field object)> holds) && {
  constraints.push_back(
      {.key = key, .demand = demand, .offender = [holds = std::move(holds)](inspect::Field object) {
         return only_if(!holds(object), std::string{});
       }});
  return std::move(*this);
}

InputSchema InputSchema::where_each(std::string_view key, std::string_view member,
                                    std::string_view demand,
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

JsonObject json_schema_of(const InputSchema& schema) {
  auto json_schema = schema_of_type(schema);
  if (schema.is_nullable)
    set_member(json_schema, "type", JsonArray{json_schema.at("type"), "null"});
  return json_schema;
}

std::string describe(const InputSchema& schema) {
  return describe_type(schema) + (schema.is_nullable ? ", or null" : "");
}

std::string explain(const InputSchema& object, const Property& property) {
  std::vector<std::string> sentences{std::string{property.description}};
  const auto& schema = *property.schema;
  if (const auto& condition = property.condition) {
    sentences.push_back(fmt::format("{} if {} is {}.",
                                    property.is_required ? "Required if and only" : "Only",
                                    condition->key, to_text(condition->value)));
  }
  if (schema.constant || schema.sign == Sign::positive)
    sentences.push_back(fmt::format("It must be {}.", describe(schema)));
  const auto add_demands = [&](const InputSchema& owner, std::string_view key) {
    for (const auto& constraint : owner.constraints) {
      if (constraint.key == key) sentences.push_back(fmt::format("It {}.", constraint.demand));
    }
  };
  add_demands(object, property.name);
  add_demands(schema, "");
  std::erase(sentences, "");
  return fmt::to_string(fmt::join(sentences, " "));
}

namespace schemas {

Property required(std::string_view name, InputSchema schema, std::string_view description) {
  auto property = optional(name, std::move(schema), description);
  property.is_required = true;
  return property;
}

Property optional(std::string_view name, InputSchema schema, std::string_view description) {
  return {.name = name,
          .schema = std::make_shared<InputSchema>(std::move(schema)),
          .description = description};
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

InputSchema object(std::vector<Property> properties) {
  return {.type = Type::object, .properties = std::move(properties)};
}

InputSchema closed(std::vector<Property> properties) {
  return {.type = Type::object, .properties = std::move(properties), .is_closed = true};
}

InputSchema by_agent(InputSchema values, std::int64_t most) {
  return {.type = Type::map,
          .most = most,
          .element = std::make_shared<InputSchema>(std::move(values)),
          .reference_kind = InputSchema::ReferenceKind::voter};
}

InputSchema any_object(std::int64_t most_bytes) { return {.type = Type::map, .most = most_bytes}; }

InputSchema list_of(InputSchema items, std::int64_t least, std::int64_t most) {
  return {.type = Type::list,
          .least = least,
          .most = most,
          .element = std::make_shared<InputSchema>(std::move(items))};
}

InputSchema words(std::int64_t most_bytes) {
  return {.type = Type::string, .least = 1, .most = most_bytes};
}

InputSchema label(std::int64_t most_units) {
  return {.type = Type::string,
          .least = 1,
          .most = most_units,
          .measure = InputSchema::Measure::utf16_units};
}

InputSchema identifier() { return words(limits::id_bytes); }

InputSchema sha256_hex() { return words(2 * Digest::size).matching("^[0-9a-f]{64}$"); }

InputSchema reference(InputSchema::ReferenceKind reference_kind) {
  auto schema = identifier();
  schema.reference_kind = reference_kind;
  return schema;
}

InputSchema agent_reference() { return reference(InputSchema::ReferenceKind::agent); }
InputSchema fleet_reference() { return reference(InputSchema::ReferenceKind::fleet); }
InputSchema run_reference() { return reference(InputSchema::ReferenceKind::run); }
InputSchema message_reference() { return reference(InputSchema::ReferenceKind::message); }
InputSchema task_reference() { return reference(InputSchema::ReferenceKind::task); }

InputSchema cursor() { return moment(); }

InputSchema moment() {
  auto schema = identifier();
  schema.takes_number = true;
  return schema;
}

InputSchema text(std::int64_t most_bytes) { return {.type = Type::string, .most = most_bytes}; }

InputSchema one_of(std::vector<std::string_view> choices) {
  return {.type = Type::choice, .choices = std::move(choices)};
}

InputSchema boolean() { return {.type = Type::boolean}; }

InputSchema always(bool value) { return {.type = Type::boolean, .constant = value}; }

InputSchema integer(std::int64_t least, std::int64_t most) {
  return {.type = Type::integer, .least = least, .most = most};
}

InputSchema number(InputSchema::Sign sign) { return {.type = Type::number, .sign = sign}; }

}  // namespace schemas
}  // namespace meshledger::mcp
