#include "mcp/shape.hpp"

#include <fmt/ranges.h>

#include "schema/limits.hpp"

namespace meshledger::mcp::shape {

Property required(std::string name, Json shape, std::string_view description) {
  auto property = optional(std::move(name), std::move(shape), description);
  property.is_required = true;
  return property;
}

Property optional(std::string name, Json shape, std::string_view description) {
  shape["description"] = description;
  return {.name = std::move(name), .shape = std::move(shape)};
}

Json object(const std::vector<Property>& properties) {
  Json shape{{"type", "object"}, {"properties", Json::object()}};
  for (const auto& property : properties) {
    shape["properties"][property.name] = property.shape;
    if (property.is_required) shape["required"].push_back(property.name);
  }
  return shape;
}

Json map_of(Json values, std::size_t most) {
  return {{"type", "object"}, {"additionalProperties", std::move(values)}, {"maxProperties", most}};
}

Json list_of(Json items, std::size_t least, std::size_t most) {
  return {{"type", "array"}, {"items", std::move(items)}, {"minItems", least}, {"maxItems", most}};
}

Json words(std::size_t most_bytes) {
  return {{"type", "string"}, {"minLength", 1}, {"maxLength", most_bytes}};
}

Json identifier() { return words(limits::id_bytes); }

Json text(std::size_t most_bytes) { return {{"type", "string"}, {"maxLength", most_bytes}}; }

Json one_of(const std::vector<std::string_view>& names) {
  return {{"type", "string"}, {"enum", names}};
}

Json boolean() { return {{"type", "boolean"}}; }

Json integer(std::int64_t least, std::int64_t most) {
  return {{"type", "integer"}, {"minimum", least}, {"maximum", most}};
}

Json number() { return {{"type", "number"}}; }

std::string describe(const JsonInput& shape) {
  const auto type = shape.at("type").get<std::string>();
  const auto bound = [&shape](const char* keyword) {
    return shape.at(keyword).get<std::int64_t>();
  };
  if (shape.contains("enum")) {
    return fmt::format("one of {}",
                       fmt::join(shape.at("enum").get<std::vector<std::string>>(), ", "));
  }
  if (type == "string") {
    return fmt::format("a {}string of at most {} bytes",
                       shape.contains("minLength") ? "non-blank " : "", bound("maxLength"));
  }
  if (type == "integer")
    return fmt::format("an integer from {} to {}", bound("minimum"), bound("maximum"));
  if (type == "array")
    return fmt::format("an array of {} to {} items", bound("minItems"), bound("maxItems"));
  if (shape.contains("maxProperties"))
    return fmt::format("an object of at most {} keys", bound("maxProperties"));
  return type == "object" ? "an object" : "a " + type;
}

}  // namespace meshledger::mcp::shape
