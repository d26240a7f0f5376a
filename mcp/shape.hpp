#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/json.hpp"

namespace meshledger::mcp {

struct Shape;

/// One key of an object.
struct Property {
  /// What it stands for when a caller with a token leaves it out. Others must give it.
  enum class Default : std::uint8_t { none, own_agent, own_fleet };

  std::string_view name;
  std::shared_ptr<const Shape> shape;
  std::string_view description;
  bool is_required = false;
  Default own = Default::none;
};

/// What a tool's argument must be. One declaration gives both its JSON Schema and its check.
/// Shapes are flat, with no `oneOf`, `anyOf` or `$ref`, because hosts drop tools that use those.
struct Shape {
  enum class Type : std::uint8_t { boolean, integer, number, string, choice, list, map, object };
  /// What a string, or a map's key, identifies. A name may stand in place of such an id.
  enum class Referent : std::uint8_t { none, agent, fleet };

  Type type{};
  /// An integer's bounds, or those on the bytes of a string or the size of a list or map.
  /// A string that cannot be empty cannot be blank either.
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::vector<std::string_view> choices{};
  /// Of a list's items, or a map's values.
  std::shared_ptr<const Shape> element{};
  std::vector<Property> properties{};
  /// Of a string: a number is taken as its digits.
  bool takes_number = false;
  Referent referent = Referent::none;
};

JsonObject json_schema_of(const Shape& shape);

/// The shape in words that follow "must be".
std::string describe(const Shape& shape);

/// The vocabulary in which tools declare their arguments.
namespace shapes {

Property required(std::string_view name, Shape shape, std::string_view description);
Property optional(std::string_view name, Shape shape, std::string_view description);
Property own_agent(std::string_view name, std::string_view description);
Property own_fleet(std::string_view name, std::string_view description);

Shape object(std::vector<Property> properties);
/// An object whose keys are agents.
Shape by_agent(Shape values, std::int64_t most);
Shape list_of(Shape items, std::int64_t least, std::int64_t most);

/// Not blank.
Shape words(std::int64_t most_bytes);
Shape identifier();
Shape agent_reference();
Shape fleet_reference();
/// A place in a list, as an earlier reply gave it.
Shape cursor();
/// A time, as `parse_time` reads it.
Shape moment();
/// May be empty.
Shape text(std::int64_t most_bytes);
Shape one_of(std::vector<std::string_view> choices);
Shape boolean();
Shape integer(std::int64_t least, std::int64_t most);
Shape number();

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
