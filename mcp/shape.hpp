#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/json.hpp"

/// The JSON Schemas of tool arguments. They stay flat, with no `oneOf`, `anyOf` or `$ref`, because
/// hosts drop tools that use those. We hold strings to more than the schema can say: `maxLength`
/// counts bytes, and a string with a `minLength` must not be blank.
namespace meshledger::mcp::shape {

struct Property {
  std::string name;
  Json shape;
  bool is_required = false;
};

Property required(std::string name, Json shape, std::string_view description);
Property optional(std::string name, Json shape, std::string_view description);

/// Unknown keys are ignored.
Json object(const std::vector<Property>& properties);
/// An object whose keys the caller chooses.
Json map_of(Json values, std::size_t most);
Json list_of(Json items, std::size_t least, std::size_t most);

/// Not blank.
Json words(std::size_t most_bytes);
Json identifier();
/// May be empty.
Json text(std::size_t most_bytes);
Json one_of(const std::vector<std::string_view>& names);
Json boolean();
Json integer(std::int64_t least, std::int64_t most);
Json number();

template <State S>
Json one_of() {
  std::vector<std::string_view> names;
  for (std::size_t value = 0; value < names_of<S>().size(); ++value) {
    names.push_back(name_of(static_cast<S>(value)));
  }
  return one_of(names);
}

/// What a value of this shape is, in words that follow "must be".
std::string describe(const JsonInput& shape);

}  // namespace meshledger::mcp::shape
