#include "mcp/arguments.hpp"

#include <algorithm>
#include <utility>

#include "mcp/admission.hpp"

namespace meshledger::mcp {
namespace {

using Type = Shape::Type;
using Verdict = std::optional<Fault>;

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
    if (holds_token(text_in(value)) || (value.is_object() && holds_token(to_text(value))))
      return Fault{.problem = "holds your token, which must stay secret; leave it out"};
    return shape.referent == Referent::agent ? resolve(value) : std::nullopt;
  }

  bool holds_token(std::string_view text) const {
    return !token.empty() && text.find(token) != std::string_view::npos;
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
      if (!resolved.emplace(text_in(key), std::move(member.value())).second)
        return Fault{.problem = fmt::format("names {} twice", text_in(key))};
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

std::optional<Refusal> personalize(Json& arguments, const Shape& shape,
                                   const Credentials& credentials,
                                   const mesh::AddressBook& addresses) {
  const auto& [caller, secret] = credentials;
  const auto token = secret ? secret->token() : "";
  const auto fault =
      Personalizer{.caller = caller, .token = token, .addresses = addresses}(arguments, shape);
  return fault ? std::optional{fault->refusal()} : std::nullopt;
}

std::string Arguments::fingerprint() const {
  Json asked = *object_;
  asked.get_object().erase("token");
  std::string spelling;
  spell(asked, spelling);
  return sha256({spelling}).hex();
}

}  // namespace meshledger::mcp
