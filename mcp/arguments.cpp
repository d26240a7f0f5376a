#include "mcp/arguments.hpp"

#include <cmath>
#include <span>

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "mcp/shape.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using Adapter = valijson::adapters::NlohmannJsonAdapter;

/// A wrong value, and the way to it, such as `.messages[3].type`.
struct Fault {
  std::string path;
  std::string problem;

  Fault within(const std::string& step) && {
    return {.path = step + path, .problem = std::move(problem)};
  }
};

Fault unlike(const JsonInput& shape, const std::string& instead = "") {
  return {.path = "", .problem = "must be " + shape::describe(shape) + instead};
}

const JsonInput* shape_of_member(const JsonInput& shape, const std::string& key) {
  if (shape.contains("additionalProperties")) return &shape["additionalProperties"];
  const auto& properties = shape["properties"];
  const auto property = properties.find(key);
  return property == properties.end() ? nullptr : &*property;
}

/// Makes up for the ways in which hosts and models write a value of the declared type.
void read_as_declared(JsonInput& value, const std::string& type) {
  if (value.is_string() && type != "string") {
    auto parsed = parse_json(value.get_ref<const std::string&>());
    if (parsed && !parsed->is_string() && !parsed->is_null()) value = std::move(*parsed);
  }
  if (type == "integer" && value.is_number_float()) {
    const auto number = value.get<double>();
    if (number == std::trunc(number) && std::abs(number) <= latest_milliseconds) {
      value = static_cast<std::int64_t>(number);
    }
  }
}

/// Sizes come before the validator, which would count characters, and list every fault of an
/// array however long.
std::optional<Fault> check_size(const JsonInput& value, const JsonInput& shape) {
  const auto* text = value.get_ptr<const std::string*>();
  const auto size = text != nullptr ? text->size() : value.size();
  const auto* keyword = value.is_array() ? "maxItems" : "maxProperties";
  const auto most = shape.find(text != nullptr ? "maxLength" : keyword);
  if (most != shape.end() && size > most->get<std::size_t>()) {
    return unlike(shape, fmt::format(", not {}", size));
  }
  if (text != nullptr && is_blank(*text) && shape.contains("minLength")) return unlike(shape);
  return std::nullopt;
}

std::optional<Fault> prepare(JsonInput& value, const JsonInput& shape);

std::optional<Fault> prepare_members(JsonInput::object_t& members, const JsonInput& shape) {
  for (auto member = members.begin(); member != members.end();) {
    auto& [key, value] = *member;
    const auto* its_shape = shape_of_member(shape, key);
    if (its_shape == nullptr || (value.is_null() && shape.contains("properties"))) {
      member = members.erase(member);
      continue;
    }
    if (key.size() > limits::id_bytes) {
      return Fault{.path = "",
                   .problem = fmt::format("has a key of over {} bytes", limits::id_bytes)};
    }
    if (auto fault = prepare(value, *its_shape)) return std::move(*fault).within("." + key);
    ++member;
  }
  return std::nullopt;
}

std::optional<Fault> prepare(JsonInput& value, const JsonInput& shape) {
  const auto& type = shape["type"].get_ref<const std::string&>();
  read_as_declared(value, type);
  if (auto fault = check_size(value, shape)) return fault;
  if (value.is_object() && type == "object") {
    return prepare_members(value.get_ref<JsonInput::object_t&>(), shape);
  }
  if (value.is_array() && type == "array") {
    for (std::size_t index = 0; index < value.size(); ++index) {
      if (auto fault = prepare(value[index], shape["items"])) {
        return std::move(*fault).within(fmt::format("[{}]", index));
      }
    }
  }
  return std::nullopt;
}

/// Puts the validator's complaint in words. Its `context` has a step like `[name]` for each level.
Fault explain(const JsonInput& value, const JsonInput& shape,
              std::span<const std::string> context) {
  if (!context.empty()) {
    const auto& step = context.front();
    const auto key = step.substr(1, step.size() - 2);
    const auto rest = context.subspan(1);
    if (value.is_array())
      return explain(value.at(std::stoul(key)), shape["items"], rest).within(step);
    return explain(value.at(key), *shape_of_member(shape, key), rest).within("." + key);
  }
  if (value.is_object()) {
    for (const auto& name : shape.value("required", std::vector<std::string>{})) {
      if (value.contains(name)) continue;
      return {.path = "." + name,
              .problem = "is required: " + shape::describe(shape["properties"][name])};
    }
  }
  return unlike(shape);
}

}  // namespace

struct ArgumentCheck::Compiled {
  JsonInput shape;
  valijson::Schema schema;
};

ArgumentCheck::ArgumentCheck(const Json& shape) : compiled_{std::make_unique<Compiled>()} {
  compiled_->shape = JsonInput::parse(shape.dump());
  valijson::SchemaParser{}.populateSchema(Adapter{compiled_->shape}, compiled_->schema);
}

ArgumentCheck::~ArgumentCheck() = default;

std::optional<Refusal> ArgumentCheck::admit(JsonInput& arguments) const {
  const auto& [shape, schema] = *compiled_;
  auto fault = prepare(arguments, shape);
  if (!fault) {
    valijson::Validator validator;
    if (validator.validate(schema, Adapter{arguments}, nullptr)) return std::nullopt;

    valijson::ValidationResults results;
    validator.validate(schema, Adapter{arguments}, &results);
    fault = explain(arguments, shape, std::span{results.begin()->context}.subspan(1));
  }
  if (fault->path.empty())
    return refuse(Refusal::invalid_argument, "the arguments {}", fault->problem);
  return refuse(Refusal::invalid_argument, "'{}' {}", fault->path.substr(1), fault->problem);
}

}  // namespace meshledger::mcp
