#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/meshfleet/field.hpp"

namespace meshledger::mcp {

struct Shape;

/// One key of an object.
struct Property {
  /// What it stands for when a caller with a token leaves it out. Others must give it.
  enum class Default : std::uint8_t { none, own_agent, own_fleet };

  struct Condition {
    std::string_view key;
    Json value;
  };

  std::string_view name;
  std::shared_ptr<const Shape> shape;
  std::string_view description;
  bool is_required = false;
  Default own = Default::none;
  std::optional<Condition> condition{};

  /// Allows it only where the earlier property `key` has this value.
  Property when(std::string_view key, Json value) &&;
};

/// What one property of an object must satisfy in view of those before it.
struct Constraint {
  /// Empty for the object as a whole.
  std::string_view key;
  /// As in "must be after starts_at_ms".
  std::string_view demand;
  /// Nothing if it is met. Otherwise the way from the property to the wrong value, which may be
  /// empty.
  std::function<std::optional<std::string>(inspect::Field object)> offender;
};

/// What an input must be. One declaration gives both its JSON Schema and its check.
/// Shapes are flat, with no `oneOf`, `anyOf` or `$ref`, because hosts drop tools that use those.
struct Shape {
  enum class Type : std::uint8_t { boolean, integer, number, string, choice, list, map, object };
  /// What a string, or a map's key, identifies. A name or a short id may stand in place of the id,
  /// and a token may give only those of its own repository.
  enum class Referent : std::uint8_t {
    none,
    agent,
    /// An agent that is only written to, and so may be of any repository.
    recipient,
    /// The same, but it may be a person who is yet to enrol, and so is no other fleet's role.
    voter,
    fleet,
    /// A fleet that is created if the directory's repository has none of that name.
    team,
    /// A fleet in which tasks are sought, and agents are not: those who act on it are seldom its
    /// own.
    run,
    message,
    task,
    discussion,
    attempt,
  };
  /// What a string's length counts.
  enum class Measure : std::uint8_t { bytes, utf16_units, code_points };
  enum class Sign : std::uint8_t { any, not_negative, positive };

  Type type{};
  /// An integer's bounds, or those on the length of a string or the size of a list or map.
  /// A string that cannot be empty cannot be blank either.
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::vector<std::string_view> choices{};
  /// Of a list's items, or a map's values. A map without one takes any, and `most` bounds its
  /// bytes.
  std::shared_ptr<const Shape> element{};
  std::vector<Property> properties{};
  /// Of a string: a number is taken as its digits.
  bool takes_number = false;
  /// Of a string that others will be shown as a name: see `is_plain_line`.
  bool is_plain = false;
  Referent referent = Referent::none;
  Measure measure = Measure::bytes;
  /// Of a string: an ECMAScript regular expression.
  std::string_view pattern{};
  /// Of a number.
  Sign sign = Sign::any;
  /// Of a boolean: the one value that it may have.
  std::optional<bool> constant{};
  bool is_nullable = false;
  /// Of a list: the key by which its items must differ, or an empty one if they are strings.
  std::optional<std::string_view> distinct_by{};
  /// Of an object: it refuses the unknown keys and the nulls that an open one drops.
  bool is_closed = false;
  /// How a fault names an unknown key, which stands where the braces do.
  std::string_view unknown_key = "{}";
  std::vector<Constraint> constraints{};

  Shape or_null() &&;
  Shape plain() &&;
  Shape matching(std::string_view expression) &&;
  Shape distinct(std::string_view key = "") &&;
  Shape naming_unknown_keys(std::string_view form) &&;
  /// `holds` is asked once `key` has passed, or is found absent.
  Shape where(std::string_view key, std::string_view demand,
              std::function<bool(inspect::Field object)> holds) &&;
  /// The same for each item of the list `key`. A fault names the item, or its `member`.
  Shape where_each(std::string_view key, std::string_view member, std::string_view demand,
                   bool (*holds)(inspect::Field object, inspect::Field item)) &&;
};

JsonObject json_schema_of(const Shape& shape);

/// The shape in words that follow "must be".
std::string describe(const Shape& shape);

/// A property's description, and then in words what its object demands of it.
std::string explain(const Shape& object, const Property& property);

/// The vocabulary in which tools declare their arguments.
namespace shapes {

Property required(std::string_view name, Shape shape, std::string_view description);
Property optional(std::string_view name, Shape shape, std::string_view description);
Property own_agent(std::string_view name, std::string_view description);
Property own_fleet(std::string_view name, std::string_view description);

Shape object(std::vector<Property> properties);
Shape closed(std::vector<Property> properties);
/// An object whose keys are voters.
Shape by_agent(Shape values, std::int64_t most);
/// An object with any keys and values.
Shape any_object(std::int64_t most_bytes);
Shape list_of(Shape items, std::int64_t least, std::int64_t most);

/// Not blank.
Shape words(std::int64_t most_bytes);
/// The same, but measured as JavaScript does.
Shape label(std::int64_t most_units);
Shape identifier();
Shape sha256_hex();
Shape reference(Shape::Referent referent);
Shape agent_reference();
Shape fleet_reference();
Shape run_reference();
Shape message_reference();
Shape task_reference();
/// A place in a list, as an earlier reply gave it.
Shape cursor();
/// A time, as `parse_time` reads it.
Shape moment();
/// May be empty.
Shape text(std::int64_t most_bytes);
Shape one_of(std::vector<std::string_view> choices);
Shape boolean();
Shape always(bool value);
Shape integer(std::int64_t least = -largest_exact_integer,
              std::int64_t most = largest_exact_integer);
/// Finite.
Shape number(Shape::Sign sign = Shape::Sign::any);

template <State S>
Shape one_of() {
  std::vector<std::string_view> names;
  for (std::size_t value = 0; value < names_of<S>().size(); ++value) {
    names.push_back(name_of(static_cast<S>(value)));
  }
  return one_of(names);
}

}  // namespace shapes
}  // namespace meshledger::mcp
