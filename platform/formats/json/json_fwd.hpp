#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

/// The names of the JSON types, for headers that only declare functions with them.
namespace meshledger {

/// Initialise a Json with `=` or parentheses, because `Json{value}` is an array that holds `value`.
using Json = nlohmann::ordered_json;
/// Use this for a list of one object too, because `std::vector{object}` is a list of its members.
using JsonArray = std::vector<Json>;
using JsonMember = std::pair<const std::string, Json>;
/// A vector of members, in the order in which they were added. A look-up reads it from the start,
/// and adding a member invalidates references to the others.
using JsonObject =
    nlohmann::ordered_map<std::string, Json, std::less<>, std::allocator<JsonMember>>;

struct JsonField;
class ParsedJson;

}  // namespace meshledger
