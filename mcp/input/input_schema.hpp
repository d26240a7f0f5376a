#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "inspect/meshfleet/field.hpp"
#include "schema/states.hpp"

namespace meshledger::mcp {

struct InputSchema;

/// One key of an object.
struct Property {
  /// What it stands for when a caller with a token leaves it out. Others must give it.
  enum class Default : std::uint8_t { none, own_agent, own_fleet };

  struct Condition {
    std::string_view key;
    Json value;
  };

  std::string_view name;
  std::shared_ptr<const InputSchema> schema;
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
/// Schemas are flat, with no `oneOf`, `anyOf` or `$ref`, because hosts drop tools that use those.
struct InputSchema {
  enum class Type : std::uint8_t { boolean, integer, number, string, choice, list, map, object };
  /// What a string, or a map's key, identifies. A name or a short id may stand in place of the id,
  /// and a token may give only those of its own repository.
  enum class ReferenceKind : std::uint8_t {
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
  std::shared_ptr<const InputSchema> element{};
  std::vector<Property> properties{};
  /// Of a string: a number is taken as its digits.
  bool takes_number = false;
  /// Of a string that others will be shown as a name: see `is_plain_line`.
  bool is_plain = false;
  ReferenceKind reference_kind = ReferenceKind::none;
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
  /// Of an open object: keys that it would do harm to drop, each with where it belongs.
  std::vector<std::pair<std::string_view, std::string_view>> misplaced_keys{};
  std::vector<Constraint> constraints{};

  InputSchema or_null() &&;
  InputSchema plain() &&;
  InputSchema matching(std::string_view expression) &&;
  InputSchema distinct(std::string_view key = "") &&;
  InputSchema naming_unknown_keys(std::string_view form) &&;
  InputSchema refusing(std::string_view key, std::string_view advice) &&;
  /// `holds` is asked once `key` has passed, or is found absent.
  InputSchema where(std::string_view key, std::string_view demand,
                    std::function<bool(inspect::Field object)> holds) &&;
  /// The same for each item of the list `key`. A fault names the item, or its `member`.
  InputSchema where_each(std::string_view key, std::string_view member, std::string_view demand,
                         bool (*holds)(inspect::Field object, inspect::Field item)) &&;
};

JsonObject json_schema_of(const InputSchema& schema);

/// The schema in words that follow "must be".
std::string describe(const InputSchema& schema);

/// A property's description, and then in words what its object demands of it.
std::string explain(const InputSchema& object, const Property& property);

/// The vocabulary in which tools declare their arguments.
namespace schemas {

Property required(std::string_view name, InputSchema schema, std::string_view description);
Property optional(std::string_view name, InputSchema schema, std::string_view description);
Property own_agent(std::string_view name, std::string_view description);
Property own_fleet(std::string_view name, std::string_view description);

InputSchema object(std::vector<Property> properties);
InputSchema closed(std::vector<Property> properties);
/// An object whose keys are voters.
InputSchema by_agent(InputSchema values, std::int64_t most);
/// An object with any keys and values.
InputSchema any_object(std::int64_t most_bytes);
InputSchema list_of(InputSchema items, std::int64_t least, std::int64_t most);

/// Not blank.
InputSchema words(std::int64_t most_bytes);
/// The same, but measured as JavaScript does.
InputSchema label(std::int64_t most_units);
InputSchema identifier();
InputSchema sha256_hex();
InputSchema reference(InputSchema::ReferenceKind reference_kind);
InputSchema agent_reference();
InputSchema fleet_reference();
InputSchema run_reference();
InputSchema message_reference();
InputSchema task_reference();
/// A place in a list, as an earlier reply gave it.
InputSchema cursor();
/// A time, as `parse_time` reads it.
InputSchema moment();
/// May be empty.
InputSchema text(std::int64_t most_bytes);
InputSchema one_of(std::vector<std::string_view> choices);
InputSchema boolean();
InputSchema always(bool value);
InputSchema integer(std::int64_t least = -largest_exact_integer,
                    std::int64_t most = largest_exact_integer);
/// Finite.
InputSchema number(InputSchema::Sign sign = InputSchema::Sign::any);

template <State S>
InputSchema one_of() {
  std::vector<std::string_view> names;
  for (std::size_t value = 0; value < names_of<S>().size(); ++value) {
    names.push_back(name_of(static_cast<S>(value)));
  }
  return one_of(names);
}

}  // namespace schemas
}  // namespace meshledger::mcp
