#include "mcp/input/validation.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "platform/formats/pattern.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using Type = InputSchema::Type;
using Verdict = std::optional<ValidationError>;

std::string step_to(std::string_view key) { return key.empty() ? "" : '.' + std::string{key}; }
std::string step_to(std::size_t index) { return fmt::format("[{}]", index); }

Verdict expect(bool is_met, const InputSchema& schema) {
  if (is_met) return std::nullopt;
  return ValidationError{.problem = "must be " + describe(schema)};
}

Verdict check_size(std::size_t size, const InputSchema& schema) {
  auto fault = expect(
      std::cmp_greater_equal(size, schema.least) && std::cmp_less_equal(size, schema.most), schema);
  if (fault && size > 0) fault->problem += fmt::format(", not {}", size);
  return fault;
}

Verdict check_integer(Json& value, const InputSchema& schema) {
  const auto number = integer_in(value);
  value = number.value_or(0);
  return expect(number && *number >= schema.least && *number <= schema.most, schema);
}

Verdict check_number(Json& value, const InputSchema& schema) {
  const double number = number_in(value).value_or(NAN);
  value = number;
  const bool has_its_sign = schema.sign == InputSchema::Sign::any || number > 0 ||
                            (number == 0 && schema.sign == InputSchema::Sign::not_negative);
  return expect(std::isfinite(number) && has_its_sign, schema);
}

std::size_t length_of(std::string_view text, InputSchema::Measure measure) {
  if (measure == InputSchema::Measure::bytes) return text.size();
  return measure == InputSchema::Measure::utf16_units ? utf16_length(text)
                                                      : characters_of(text).size();
}

Verdict check_string(std::string_view text, const InputSchema& schema) {
  if (auto fault = check_size(length_of(text, schema.measure), schema)) return fault;
  if (schema.is_plain && !is_plain_line(text))
    return ValidationError{.problem = "must have no control or direction-changing character"};
  return expect((schema.least == 0 || !is_blank(text)) &&
                    (schema.pattern.empty() || matches_pattern(text, schema.pattern)),
                schema);
}

Verdict check_keys(const JsonObject& members, const InputSchema& schema) {
  for (const auto& [key, advice] : schema.misplaced_keys) {
    if (const auto* value = find_member(members, key); value != nullptr && !value->is_null())
      return ValidationError{.path = step_to(key),
                             .problem = fmt::format("is not allowed: {}", advice),
                             .is_of_key = true};
  }
  if (!schema.is_closed) return std::nullopt;
  for (const auto& member : members) {
    const std::string_view key = member.first;
    if (std::ranges::count(schema.properties, key, &Property::name) > 0) continue;
    return ValidationError{.path = '.' + fmt::format(fmt::runtime(schema.unknown_key),
                                                     start_of(key, limits::id_bytes)),
                           .problem = "is not allowed",
                           .is_of_key = true};
  }
  return std::nullopt;
}

/// An unknown key of the input, or of an object directly in it, comes before any wrong value.
Verdict check_outer_keys(const Json& input, const InputSchema& schema) {
  const auto check = [](const Json& value, const InputSchema& its_schema) {
    return value.is_object() ? check_keys(as_object(value), its_schema) : std::nullopt;
  };
  if (auto fault = check(input, schema)) return fault;
  for (const auto& property : schema.properties) {
    const auto& value = member_of(input, property.name);
    auto fault = check(value, *property.schema);
    const auto& element = property.schema->element;
    for (std::size_t index = 0; !fault && element && index < items_in(value).size(); ++index) {
      if (const auto inner = check(value.at(index), *element))
        fault = inner->within(step_to(index));
    }
    if (fault) return fault->within(step_to(property.name));
  }
  return std::nullopt;
}

Verdict check_constraints(const Json& object, const InputSchema& schema, std::string_view key) {
  for (const auto& constraint : schema.constraints) {
    if (constraint.key != key) continue;
    if (auto way = constraint.offender(inspect::Field{object}))
      return ValidationError{.path = *std::move(way), .problem = std::string{constraint.demand}};
  }
  return std::nullopt;
}

struct Checker {
  Quoting quoting;

  Verdict check(Json& value, const InputSchema& schema) const {
    if (value.is_null() && schema.is_nullable) return std::nullopt;
    if (quoting == Quoting::is_undone && value.is_string() && schema.type != Type::string &&
        schema.type != Type::choice) {
      if (auto unquoted = parse_json(as_string(value))) value = std::move(*unquoted);
    }
    if (value.is_number() && schema.takes_number) value = to_text(value);
    switch (schema.type) {
      case Type::boolean:
        return expect(value.is_boolean() && schema.constant != !value.get<bool>(), schema);
      case Type::integer:
        return check_integer(value, schema);
      case Type::number:
        return check_number(value, schema);
      case Type::string:
        return value.is_string() ? check_string(as_string(value), schema) : expect(false, schema);
      case Type::choice:
        return expect(std::ranges::count(schema.choices, string_in(value)) > 0, schema);
      case Type::list:
        return value.is_array() ? check_list(as_array(value), schema) : expect(false, schema);
      case Type::map:
        return value.is_object() ? check_map(as_object(value), schema) : expect(false, schema);
      case Type::object:
        break;
    }
    return value.is_object() ? check_object(value, schema) : expect(false, schema);
  }

  Verdict check_list(JsonArray& items, const InputSchema& schema) const {
    if (auto fault = check_size(items.size(), schema)) return fault;
    std::set<std::string_view> met;
    for (std::size_t index = 0; index < items.size(); ++index) {
      auto fault = check(items[index], *schema.element);
      const auto& key = schema.distinct_by;
      if (!fault && key) {
        const auto name = text_in(key->empty() ? items[index] : member_of(items[index], *key));
        if (!met.insert(name).second)
          fault =
              ValidationError{.path = step_to(*key),
                              .problem = fmt::format(
                                  "{}: {}", trimmed(fmt::format("is a duplicate {}", *key)), name)};
      }
      if (fault) return fault->within(step_to(index));
    }
    return std::nullopt;
  }

  Verdict check_map(JsonObject& members, const InputSchema& schema) const {
    if (!schema.element) return check_size(to_text(members).size(), schema);
    if (auto fault = check_size(members.size(), schema)) return fault;
    for (auto& member : members) {
      if (const auto fault = check_string(member.first, schemas::identifier()))
        return ValidationError{.problem = "has a key that " + fault->problem};
      if (const auto fault = check(member.second, *schema.element))
        return fault->within(step_to(member.first));
    }
    return std::nullopt;
  }

  Verdict check_object(Json& object, const InputSchema& schema) const {
    auto given = std::exchange(as_object(object), {});
    if (auto fault = check_keys(given, schema)) return fault;
    as_object(object).reserve(schema.properties.size());
    for (const auto& property : schema.properties) {
      auto* value = find_member(given, property.name);
      if (value != nullptr && value->is_null() && !schema.is_closed) value = nullptr;
      auto fault = validate_into(object, property, value);
      if (!fault) fault = check_constraints(object, schema, property.name);
      if (fault) return fault->within(step_to(property.name));
    }
    return check_constraints(object, schema, "");
  }

  /// `value` is null if the property is absent.
  Verdict validate_into(Json& object, const Property& property, Json* value) const {
    if (const auto& condition = property.condition;
        condition && member_of(object, condition->key) != condition->value) {
      if (value == nullptr) return std::nullopt;
      return ValidationError{.problem = fmt::format("is not allowed unless {} is {}",
                                                    condition->key, to_text(condition->value))};
    }
    if (value == nullptr && !property.is_required) return std::nullopt;
    if (value == nullptr)
      return ValidationError{.problem = "is required: " + describe(*property.schema),
                             .is_of_key = true};
    auto fault = check(*value, *property.schema);
    append_member(as_object(object), property.name, std::move(*value));
    return fault;
  }
};

}  // namespace

Refusal ValidationError::refusal() const {
  if (path.empty()) return refuse(code, "the input {}", problem);
  return refuse(code, "'{}' {}", path.substr(path.starts_with('.') ? 1 : 0), problem);
}

std::optional<ValidationError> first_error_in(Json& input, const InputSchema& schema,
                                              Quoting quoting) {
  if (auto fault = schema.is_closed ? check_outer_keys(input, schema) : std::nullopt) return fault;
  return Checker{quoting}.check(input, schema);
}

std::optional<Refusal> validate(Json& arguments, const InputSchema& schema) {
  const auto fault = first_error_in(arguments, schema, Quoting::is_undone);
  return fault ? std::optional{fault->refusal()} : std::nullopt;
}

}  // namespace meshledger::mcp
