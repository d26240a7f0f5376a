#include "mcp/executor/arguments.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "mcp/input/validation.hpp"

namespace meshledger::mcp {
namespace {

using Type = InputSchema::Type;
using Verdict = std::optional<ValidationError>;

using ReferenceKind = InputSchema::ReferenceKind;

mesh::IdKind noun_of(ReferenceKind reference_kind) {
  switch (reference_kind) {
    case ReferenceKind::fleet:
    case ReferenceKind::team:
    case ReferenceKind::run:
      return mesh::IdKind::fleet;
    case ReferenceKind::message:
      return mesh::IdKind::message;
    case ReferenceKind::task:
      return mesh::IdKind::task;
    case ReferenceKind::discussion:
      return mesh::IdKind::discussion;
    case ReferenceKind::attempt:
      return mesh::IdKind::attempt;
    default:
      return mesh::IdKind::agent;
  }
}

bool is_context(ReferenceKind reference_kind) {
  return reference_kind == ReferenceKind::fleet || reference_kind == ReferenceKind::run;
}

/// A word, what it should name, and the fleet and run in which it is sought.
using Mention =
    std::tuple<std::string, ReferenceKind, std::optional<FleetId>, std::optional<RunId>>;

struct ArgumentResolver {
  const mesh::Caller& caller;
  /// Empty for the operator.
  std::string_view token;
  const mesh::AddressBook& addresses;
  /// The ids found so far, since a batch names the same few agents many times.
  std::map<Mention, std::string>& ids;
  /// Those that the enclosing object names.
  std::optional<FleetId> fleet{};
  std::optional<RunId> run{};

  Verdict operator()(Json& value, const InputSchema& schema) const {
    if (schema.type == Type::object) return in_object(as_object(value), schema);
    if (schema.type == Type::map && schema.reference_kind != ReferenceKind::none)
      return resolve_keys(as_object(value), schema.reference_kind);
    for (std::size_t index = 0; index < items_in(value).size(); ++index) {
      if (const auto fault = (*this)(value.at(index), *schema.element))
        return fault->within(fmt::format("[{}]", index));
    }
    if (holds_token(text_in(value)) || (value.is_object() && holds_token(to_text(value))))
      return ValidationError{.problem = "holds your token, which must stay secret; leave it out"};
    // A fleet or run was resolved with its object.
    if (schema.reference_kind == ReferenceKind::none || is_context(schema.reference_kind))
      return std::nullopt;
    return resolve(value, schema.reference_kind);
  }

  bool holds_token(std::string_view text) const {
    return !token.empty() && text.find(token) != std::string_view::npos;
  }

  /// The object's fleet and run come first, since its agents and tasks are sought in those.
  Verdict in_object(JsonObject& members, const InputSchema& schema) const {
    auto inner = *this;
    for (const auto& property : schema.properties) {
      const auto reference_kind = property.schema->reference_kind;
      if (!is_context(reference_kind) || !has_member(members, property.name)) continue;
      auto& value = members.at(property.name);
      if (const auto fault = resolve(value, reference_kind))
        return fault->within("." + std::string{property.name});
      (reference_kind == ReferenceKind::run ? inner.run : inner.fleet) =
          FleetId{std::string{text_in(value)}};
    }
    return inner.fill(members, schema);
  }

  Outcome<std::string> id_of(std::string_view word, ReferenceKind reference_kind) const {
    const auto as_text = [](const auto& id) -> Outcome<std::string> {
      if (!id) return id.refusal();
      return id->str();
    };
    if (reference_kind == ReferenceKind::team) return as_text(addresses.numbered_fleet(word));
    if (reference_kind == ReferenceKind::voter)
      return as_text(addresses.agent(word, fleet, mesh::AddressBook::Search::joined));
    return addresses.id_of(noun_of(reference_kind), word,
                           reference_kind == ReferenceKind::task ? run : fleet);
  }

  Verdict resolve(Json& word, ReferenceKind reference_kind) const {
    Mention mention{text_in(word), reference_kind, fleet, run};
    if (const auto known = ids.find(mention); known != ids.end()) {
      word = known->second;
      return std::nullopt;
    }
    auto fault = look_up(word, reference_kind);
    if (!fault) ids.emplace(std::move(mention), text_in(word));
    return fault;
  }

  Verdict look_up(Json& word, ReferenceKind reference_kind) const {
    // Whoever works in a directory may join its teams, and then has a token for them.
    if (const auto team =
            reference_kind == ReferenceKind::team ? addresses.team(text_in(word)) : std::nullopt) {
      word = team->str();
      return std::nullopt;
    }
    const auto id = id_of(text_in(word), reference_kind);
    if (!id) return ValidationError{.problem = id.refusal().message};
    if (reference_kind != ReferenceKind::recipient && reference_kind != ReferenceKind::voter &&
        !addresses.permits(noun_of(reference_kind), *id)) {
      return ValidationError{
          .problem =
              "is outside your token's repository; only a session without a token can reach it",
          .code = Refusal::not_allowed};
    }
    if (*id != text_in(word)) word = *id;
    return std::nullopt;
  }

  Verdict resolve_keys(JsonObject& members, ReferenceKind reference_kind) const {
    JsonObject resolved;
    std::set<std::string> named;
    for (auto& member : members) {
      Json key(member.first);
      if (auto fault = resolve(key, reference_kind)) return fault;
      if (!named.emplace(text_in(key)).second)
        return ValidationError{.problem = fmt::format("names {} twice", text_in(key))};
      append_member(resolved, text_in(key), std::move(member.second));
    }
    members = std::move(resolved);
    return std::nullopt;
  }

  Verdict fill(JsonObject& members, const InputSchema& schema) const {
    for (const auto& property : schema.properties) {
      Verdict fault;
      if (auto* value = find_member(members, property.name)) {
        if (property.name != "token") fault = (*this)(*value, *property.schema);
      } else if (property.own != Property::Default::none && caller.fleet) {
        set_member(members, property.name,
                   property.own == Property::Default::own_agent ? caller.actor.id.str()
                                                                : caller.fleet->str());
      } else if (property.own != Property::Default::none) {
        fault = ValidationError{
            .problem = fmt::format("is required without a token: {}. Or call join_fleet first",
                                   describe(*property.schema))};
      }
      if (fault) return fault->within("." + std::string{property.name});
    }
    return std::nullopt;
  }
};

/// Fingerprints are stored, so this must never depend on the order in which a tool declares its
/// arguments, or on how a library escapes text or writes numbers.
void spell(const Json& value, std::string& spelling) {
  if (value.is_object()) {
    std::map<std::string_view, const Json*> sorted;
    for (const auto& member : as_object(value)) sorted.emplace(member.first, &member.second);
    spelling += fmt::format("o{}:", sorted.size());
    for (const auto& [key, member] : sorted) {
      spell(Json(key), spelling);
      spell(*member, spelling);
    }
  } else if (value.is_array()) {
    spelling += fmt::format("a{}:", as_array(value).size());
    for (const auto& item : as_array(value)) spell(item, spelling);
  } else if (const auto text = string_in(value)) {
    spelling += fmt::format("s{}:{}", text->size(), *text);
  } else if (value.is_number()) {
    spelling += fmt::format("n{:.17g}:", value.get<double>());
  } else {
    spelling += to_text(value);
  }
}

}  // namespace

std::optional<Refusal> resolve_arguments(Json& arguments, const InputSchema& schema,
                                         const Credentials& credentials,
                                         const mesh::AddressBook& addresses) {
  const auto& [caller, secret] = credentials;
  const auto token = secret ? secret->token() : "";
  std::map<Mention, std::string> ids;
  const ArgumentResolver personalizer{
      .caller = caller, .token = token, .addresses = addresses, .ids = ids};
  const auto fault = personalizer(arguments, schema);
  return fault ? std::optional{fault->refusal()} : std::nullopt;
}

std::string Arguments::fingerprint() const {
  Json asked = *object_;
  as_object(asked).erase("token");
  std::string spelling;
  spell(asked, spelling);
  return sha256({spelling}).hex();
}

}  // namespace meshledger::mcp
