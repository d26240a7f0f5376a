#include "mcp/input/admission.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>
#include <utility>

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using Type = Shape::Type;
using Verdict = std::optional<Fault>;

std::string step_to(std::string_view key) { return key.empty() ? "" : '.' + std::string{key}; }
std::string step_to(std::size_t index) { return fmt::format("[{}]", index); }

Verdict expect(bool is_met, const Shape& shape) {
  if (is_met) return std::nullopt;
  return Fault{.problem = "must be " + describe(shape)};
}

Verdict check_size(std::size_t size, const Shape& shape) {
  auto fault = expect(
      std::cmp_greater_equal(size, shape.least) && std::cmp_less_equal(size, shape.most), shape);
  if (fault && size > 0) fault->problem += fmt::format(", not {}", size);
  return fault;
}

Verdict check_integer(Json& value, const Shape& shape) {
  boost::system::error_code is_inexact;
  const auto number = value.to_number<std::int64_t>(is_inexact);
  value = number;
  return expect(!is_inexact && number >= shape.least && number <= shape.most, shape);
}

Verdict check_number(Json& value, const Shape& shape) {
  const double number = number_in(value).value_or(NAN);
  value = number;
  const bool has_its_sign = shape.sign == Shape::Sign::any || number > 0 ||
                            (number == 0 && shape.sign == Shape::Sign::not_negative);
  return expect(std::isfinite(number) && has_its_sign, shape);
}

std::size_t length_of(std::string_view text, Shape::Measure measure) {
  if (measure == Shape::Measure::bytes) return text.size();
  return measure == Shape::Measure::utf16_units ? utf16_length(text) : characters_of(text).size();
}

bool matches(std::string_view text, std::string_view pattern) {
  thread_local std::map<std::string_view, std::regex> compiled;
  const auto& expression =
      compiled.try_emplace(pattern, pattern.begin(), pattern.end()).first->second;
  return std::regex_match(text.begin(), text.end(), expression);
}

/// The length comes first, since std::regex recurses on each character.
Verdict check_string(std::string_view text, const Shape& shape) {
  if (auto fault = check_size(length_of(text, shape.measure), shape)) return fault;
  if (shape.is_plain && !is_plain_line(text))
    return Fault{.problem = "must have no control or direction-changing character"};
  return expect((shape.least == 0 || !is_blank(text)) &&
                    (shape.pattern.empty() || matches(text, shape.pattern)),
                shape);
}

Verdict check_keys(const JsonObject& members, const Shape& shape) {
  if (!shape.is_closed) return std::nullopt;
  for (const auto& member : members) {
    const std::string_view key = member.key();
    if (std::ranges::count(shape.properties, key, &Property::name) > 0) continue;
    return Fault{
        .path = '.' + fmt::format(fmt::runtime(shape.unknown_key), start_of(key, limits::id_bytes)),
        .problem = "is not allowed",
        .is_of_key = true};
  }
  return std::nullopt;
}

/// An unknown key of the input, or of an object directly in it, comes before any wrong value.
Verdict check_outer_keys(const Json& input, const Shape& shape) {
  const auto check = [](const Json& value, const Shape& its_shape) {
    return value.is_object() ? check_keys(value.get_object(), its_shape) : std::nullopt;
  };
  if (auto fault = check(input, shape)) return fault;
  for (const auto& property : shape.properties) {
    const auto& value = member_of(input, property.name);
    auto fault = check(value, *property.shape);
    const auto& element = property.shape->element;
    for (std::size_t index = 0; !fault && element && index < items_in(value).size(); ++index) {
      if (const auto inner = check(value.at(index), *element))
        fault = inner->within(step_to(index));
    }
    if (fault) return fault->within(step_to(property.name));
  }
  return std::nullopt;
}

Verdict check_constraints(const Json& object, const Shape& shape, std::string_view key) {
  for (const auto& constraint : shape.constraints) {
    if (constraint.key != key) continue;
    if (auto way = constraint.offender(inspect::Field{object}))
      return Fault{.path = *std::move(way), .problem = std::string{constraint.demand}};
  }
  return std::nullopt;
}

struct Checker {
  Quoting quoting;

  Verdict check(Json& value, const Shape& shape) const {
    if (value.is_null() && shape.is_nullable) return std::nullopt;
    if (quoting == Quoting::is_undone && value.is_string() && shape.type != Type::string &&
        shape.type != Type::choice) {
      if (auto unquoted = parse_json(value.get_string())) value = std::move(*unquoted);
    }
    if (value.is_number() && shape.takes_number) value = to_text(value);
    switch (shape.type) {
      case Type::boolean:
        return expect(value.is_bool() && shape.constant != !value.get_bool(), shape);
      case Type::integer:
        return check_integer(value, shape);
      case Type::number:
        return check_number(value, shape);
      case Type::string:
        return value.is_string() ? check_string(value.get_string(), shape) : expect(false, shape);
      case Type::choice:
        return expect(std::ranges::count(shape.choices, string_in(value)) > 0, shape);
      case Type::list:
        return value.is_array() ? check_list(value.get_array(), shape) : expect(false, shape);
      case Type::map:
        return value.is_object() ? check_map(value.get_object(), shape) : expect(false, shape);
      case Type::object:
        break;
    }
    return value.is_object() ? check_object(value, shape) : expect(false, shape);
  }

  Verdict check_list(JsonArray& items, const Shape& shape) const {
    if (auto fault = check_size(items.size(), shape)) return fault;
    std::set<std::string_view> met;
    for (std::size_t index = 0; index < items.size(); ++index) {
      auto fault = check(items[index], *shape.element);
      const auto& key = shape.distinct_by;
      if (!fault && key) {
        const auto name = text_in(key->empty() ? items[index] : member_of(items[index], *key));
        if (!met.insert(name).second)
          fault = Fault{.path = step_to(*key),
                        .problem = fmt::format(
                            "{}: {}", trimmed(fmt::format("is a duplicate {}", *key)), name)};
      }
      if (fault) return fault->within(step_to(index));
    }
    return std::nullopt;
  }

  Verdict check_map(JsonObject& members, const Shape& shape) const {
    if (!shape.element) return check_size(to_text(members).size(), shape);
    if (auto fault = check_size(members.size(), shape)) return fault;
    for (auto& member : members) {
      if (const auto fault = check_string(member.key(), shapes::identifier()))
        return Fault{.problem = "has a key that " + fault->problem};
      if (const auto fault = check(member.value(), *shape.element))
        return fault->within(step_to(member.key()));
    }
    return std::nullopt;
  }

  Verdict check_object(Json& object, const Shape& shape) const {
    auto given = std::exchange(object.get_object(), {});
    if (auto fault = check_keys(given, shape)) return fault;
    object.get_object().reserve(shape.properties.size());
    for (const auto& property : shape.properties) {
      auto* value = given.if_contains(property.name);
      if (value != nullptr && value->is_null() && !shape.is_closed) value = nullptr;
      auto fault = admit_to(object, property, value);
      if (!fault) fault = check_constraints(object, shape, property.name);
      if (fault) return fault->within(step_to(property.name));
    }
    return check_constraints(object, shape, "");
  }

  /// `value` is null if the property is absent.
  Verdict admit_to(Json& object, const Property& property, Json* value) const {
    if (const auto& condition = property.condition;
        condition && member_of(object, condition->key) != condition->value) {
      if (value == nullptr) return std::nullopt;
      return Fault{.problem = fmt::format("is not allowed unless {} is {}", condition->key,
                                          to_text(condition->value))};
    }
    if (value == nullptr && !property.is_required) return std::nullopt;
    if (value == nullptr)
      return Fault{.problem = "is required: " + describe(*property.shape), .is_of_key = true};
    auto fault = check(*value, *property.shape);
    object.get_object().emplace(property.name, std::move(*value));
    return fault;
  }
};

}  // namespace

Refusal Fault::refusal() const {
  if (path.empty()) return refuse(code, "the input {}", problem);
  return refuse(code, "'{}' {}", path.substr(path.starts_with('.') ? 1 : 0), problem);
}

std::optional<Fault> fault_in(Json& input, const Shape& shape, Quoting quoting) {
  if (auto fault = shape.is_closed ? check_outer_keys(input, shape) : std::nullopt) return fault;
  return Checker{quoting}.check(input, shape);
}

std::optional<Refusal> admit(Json& arguments, const Shape& shape) {
  const auto fault = fault_in(arguments, shape, Quoting::is_undone);
  return fault ? std::optional{fault->refusal()} : std::nullopt;
}

}  // namespace meshledger::mcp
