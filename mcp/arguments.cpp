#include "mcp/arguments.hpp"

#include <algorithm>
#include <utility>

#include "inspect/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using Type = Shape::Type;

/// A wrong value, and the way to it, such as `.messages[3].type`.
struct Fault {
  std::string path{};
  std::string problem;

  Fault within(const std::string& step) const { return {.path = step + path, .problem = problem}; }
};

using Verdict = std::optional<Fault>;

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

Verdict check(Json& value, const Shape& shape);

Verdict check_integer(Json& value, const Shape& shape) {
  boost::system::error_code is_inexact;
  const auto number = value.to_number<std::int64_t>(is_inexact);
  value = number;
  return expect(!is_inexact && number >= shape.least && number <= shape.most, shape);
}

Verdict check_string(std::string_view text, const Shape& shape) {
  if (auto fault = check_size(text.size(), shape)) return fault;
  return expect(shape.least == 0 || !is_blank(text), shape);
}

Verdict check_list(JsonArray& items, const Shape& shape) {
  if (auto fault = check_size(items.size(), shape)) return fault;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (const auto fault = check(items[index], *shape.element))
      return fault->within(fmt::format("[{}]", index));
  }
  return std::nullopt;
}

Verdict check_map(JsonObject& members, const Shape& shape) {
  if (auto fault = check_size(members.size(), shape)) return fault;
  for (auto& member : members) {
    if (const auto fault = check_string(member.key(), shapes::identifier())) {
      return Fault{.problem = "has a key that " + fault->problem};
    }
    if (const auto fault = check(member.value(), *shape.element))
      return fault->within("." + std::string{member.key()});
  }
  return std::nullopt;
}

Verdict check_object(JsonObject& members, const Shape& shape) {
  JsonObject declared;
  declared.reserve(shape.properties.size());
  for (const auto& [name, its_shape, description, is_required, own] : shape.properties) {
    Verdict fault;
    if (auto* value = members.if_contains(name); value != nullptr && !value->is_null()) {
      fault = check(*value, *its_shape);
      declared.emplace(name, std::move(*value));
    } else if (is_required) {
      fault = Fault{.problem = "is required: " + describe(*its_shape)};
    }
    if (fault) return fault->within("." + std::string{name});
  }
  members = std::move(declared);
  return std::nullopt;
}

Verdict check(Json& value, const Shape& shape) {
  if (value.is_string() && shape.type != Type::string && shape.type != Type::choice) {
    if (auto unquoted = parse_json(value.get_string())) value = std::move(*unquoted);
  }
  if (value.is_number() && shape.takes_number) value = to_text(value);
  switch (shape.type) {
    case Type::boolean:
      return expect(value.is_bool(), shape);
    case Type::integer:
      return check_integer(value, shape);
    case Type::number:
      return expect(value.is_number(), shape);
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
  return value.is_object() ? check_object(value.get_object(), shape) : expect(false, shape);
}

struct Personalizer {
  using Referent = Shape::Referent;

  const mesh::Caller& caller;
  /// Empty for the operator.
  std::string_view token;
  const mesh::AddressBook& addresses;
  /// The one that the enclosing object names.
  std::optional<FleetId> fleet{};

  Verdict operator()(Json& value, const Shape& shape) const {
    if (shape.type == Type::object)
      return in(value.get_object(), shape).fill(value.get_object(), shape);
    if (shape.type == Type::map && shape.referent == Referent::agent)
      return resolve_keys(value.get_object());
    for (std::size_t index = 0; index < items_in(value).size(); ++index) {
      if (const auto fault = (*this)(value.at(index), *shape.element))
        return fault->within(fmt::format("[{}]", index));
    }
    if (!token.empty() && text_in(value).find(token) != std::string_view::npos)
      return Fault{.problem = "holds your token, which must stay secret; leave it out"};
    return shape.referent == Referent::agent ? resolve(value) : std::nullopt;
  }

  /// Resolves the object's fleet, in which its agents are then sought.
  Personalizer in(JsonObject& members, const Shape& shape) const {
    auto inner = *this;
    for (const auto& property : shape.properties) {
      if (property.shape->referent != Referent::fleet || !members.contains(property.name)) continue;
      inner.fleet = addresses.fleet(text_in(members[property.name]));
      members[property.name] = inner.fleet->str();
    }
    return inner;
  }

  Verdict resolve(Json& name) const {
    const auto agent = addresses.agent(text_in(name), fleet);
    if (!agent) return Fault{.problem = agent.refusal().message};
    if (agent->str() != text_in(name)) name = agent->str();
    return std::nullopt;
  }

  Verdict resolve_keys(JsonObject& members) const {
    JsonObject resolved;
    for (auto& member : members) {
      Json key(member.key());
      if (auto fault = resolve(key)) return fault;
      resolved[text_in(key)] = std::move(member.value());
    }
    members = std::move(resolved);
    return std::nullopt;
  }

  Verdict fill(JsonObject& members, const Shape& shape) const {
    for (const auto& property : shape.properties) {
      Verdict fault;
      if (auto* value = members.if_contains(property.name)) {
        if (property.name != "token") fault = (*this)(*value, *property.shape);
      } else if (property.own != Property::Default::none && caller.fleet) {
        members[property.name] = property.own == Property::Default::own_agent
                                     ? caller.actor.id.str()
                                     : caller.fleet->str();
      } else if (property.own != Property::Default::none) {
        fault = Fault{.problem =
                          fmt::format("is required without a token: {}. Or call join_fleet first",
                                      describe(*property.shape))};
      }
      if (fault) return fault->within("." + std::string{property.name});
    }
    return std::nullopt;
  }
};

std::optional<Refusal> refusal_for(const Verdict& fault) {
  if (!fault) return std::nullopt;
  if (fault->path.empty())
    return refuse(Refusal::invalid_argument, "the arguments {}", fault->problem);
  return refuse(Refusal::invalid_argument, "'{}' {}", fault->path.substr(1), fault->problem);
}

/// Fingerprints are stored, so this must never depend on the order in which a tool declares its
/// arguments, or on how a library escapes text or writes numbers.
void spell(const Json& value, std::string& spelling) {
  if (const auto* object = value.if_object()) {
    std::map<std::string_view, const Json*> sorted;
    for (const auto& member : *object) sorted.emplace(member.key(), &member.value());
    spelling += fmt::format("o{}:", sorted.size());
    for (const auto& [key, member] : sorted) {
      spell(Json(key), spelling);
      spell(*member, spelling);
    }
  } else if (const auto* array = value.if_array()) {
    spelling += fmt::format("a{}:", array->size());
    for (const auto& item : *array) spell(item, spelling);
  } else if (const auto text = string_in(value)) {
    spelling += fmt::format("s{}:{}", text->size(), *text);
  } else if (value.is_number()) {
    spelling += fmt::format("n{:.17g}:", value.to_number<double>());
  } else {
    spelling += to_text(value);
  }
}

}  // namespace

std::optional<Refusal> admit(Json& arguments, const Shape& shape) {
  return refusal_for(check(arguments, shape));
}

std::optional<Refusal> personalize(Json& arguments, const Shape& shape,
                                   const Credentials& credentials,
                                   const mesh::AddressBook& addresses) {
  const auto& [caller, secret] = credentials;
  const auto token = secret ? secret->token() : "";
  return refusal_for(
      Personalizer{.caller = caller, .token = token, .addresses = addresses}(arguments, shape));
}

std::string Arguments::fingerprint() const {
  Json asked = *object_;
  asked.get_object().erase("token");
  std::string spelling;
  spell(asked, spelling);
  return sha256({spelling}).hex();
}

}  // namespace meshledger::mcp
