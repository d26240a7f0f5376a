#include "schema/json/event_json.hpp"

#include <algorithm>
#include <stdexcept>

#include "platform/formats/unicode.hpp"
#include "schema/codec/codec.hpp"
#include "schema/codec/record.hpp"

namespace meshledger {
namespace {

using codec::FieldOf;
using codec::Pointee;

template <class Field>
using ElementOf = Pointee<Field>::return_type;

template <class T>
concept Struct = std::is_aggregate_v<T> && !ByteString<T> && !std::same_as<T, Position>;

/// Calls `visit(name, member, tag)` for each member, where the tag's type is that of its field.
template <class Table, class T>
void for_each_member(T& value, const auto& visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (visit(Table::Traits::field_names[Index], boost::pfr::get<Index>(value),
           FieldOf<Table, Index>{}),
     ...);
  }(codec::field_indexes<std::remove_const_t<T>, Table>());
}

/// Calls `visit(alternative, tag)` for each kind of body, where the tag's type is that of its
/// table.
void for_each_kind(const auto& visit) {
  [&]<std::size_t... Kind>(std::index_sequence<Kind...>) {
    (visit(std::in_place_type<std::variant_alternative_t<Kind, Kinds>>,
           static_cast<const std::tuple_element_t<Kind, codec::Tables>*>(nullptr)),
     ...);
  }(std::make_index_sequence<std::variant_size_v<Kinds>>{});
}

/// JSON has no string for bytes that are not UTF-8, as a path's may be.
Json write_string(const std::string& bytes) {
  if (as_utf8(bytes) == bytes) return to_json(bytes);
  return object_of({{"base64", to_base64(bytes)}});
}

Json write_text(const Text& text) {
  const auto& detached = text.detached();
  if (!detached) return object_of({{"digest", text.digest().hex()}});
  return object_of({{"text", write_string(detached->content)},
                    {"salt", detached->salt.hex()},
                    {"digest", text.digest().hex()}});
}

template <class Field, class T>
Json write(const T& value) {
  if constexpr (Optional<T>) {
    return value ? write<Field>(*value) : Json();
  } else if constexpr (std::same_as<T, std::string>) {
    return write_string(value);
  } else if constexpr (Identifier<T>) {
    return write_string(value.str());
  } else if constexpr (std::same_as<T, Text>) {
    return write_text(value);
  } else if constexpr (ByteString<T>) {
    return to_json(value.hex());
  } else if constexpr (std::same_as<T, Duration>) {
    return value.count();
  } else if constexpr (std::same_as<T, Position>) {
    return value.index;
  } else if constexpr (List<T>) {
    JsonArray items;
    for (const auto& item : value) items.push_back(write<ElementOf<Field>>(item));
    return items;
  } else if constexpr (Struct<T>) {
    JsonObject members;
    for_each_member<Pointee<Field>>(value,
                                    [&]<class Tag>(const char* name, const auto& member, Tag) {
                                      if (auto json = write<Tag>(member); !json.is_null())
                                        append_member(members, name, std::move(json));
                                    });
    return members;
  } else {
    return to_json(value);
  }
}

template <class T>
T required(std::optional<T> value, std::string_view name, std::string_view wanted) {
  if (value) return *std::move(value);
  throw std::invalid_argument{fmt::format("'{}' should be {}", name, wanted)};
}

std::string read_string(const Json& json, std::string_view name) {
  const auto encoded = string_in(member_of(json, "base64"));
  return required(encoded ? from_base64(*encoded) : std::optional<std::string>{string_in(json)},
                  name, "a string");
}

template <class T>
T read_bytes(const Json& json, std::string_view name) {
  return required(T::of_hex(text_in(json)), name, "bytes in hex, of the right length");
}

Text read_text(const Json& json, std::string_view name) {
  if (json.is_string()) return Text::salted(read_string(json, name));
  const auto digest = read_bytes<Digest>(member_of(json, "digest"), "digest");
  if (member_of(json, "text").is_null()) return {digest, std::nullopt};
  return {digest, Text::Detached{.salt = read_bytes<Salt>(member_of(json, "salt"), "salt"),
                                 .content = read_string(member_of(json, "text"), name)}};
}

template <class T>
T read_number(const Json& json, std::string_view name) {
  std::optional<T> number;
  if constexpr (std::floating_point<T>) {
    number = number_in(json);
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    number = unsigned_in(json);
  } else if (const auto whole = integer_in(json); whole && std::in_range<T>(*whole)) {
    number = static_cast<T>(*whole);
  }
  return required(number, name, "a number that its field can hold");
}

void require_known_keys(const Json& json, std::string_view name, const auto& known) {
  if (!json.is_object()) throw std::invalid_argument{fmt::format("'{}' should be an object", name)};
  for (const auto& member : as_object(json)) {
    if (std::ranges::find(known, member.first) != known.end()) continue;
    throw std::invalid_argument{fmt::format("'{}' has no field '{}'", name, member.first)};
  }
}

/// Leaves `value` as it is if `json` is null.
template <class Field = void, class T>
void read(const Json& json, std::string_view name, T& value) {
  if (json.is_null()) return;
  if constexpr (Optional<T>) {
    read<Field>(json, name, value.emplace(typename T::value_type{}));
  } else if constexpr (std::same_as<T, std::string> || Identifier<T>) {
    value = T{read_string(json, name)};
  } else if constexpr (std::same_as<T, Text>) {
    value = read_text(json, name);
  } else if constexpr (ByteString<T>) {
    value = read_bytes<T>(json, name);
  } else if constexpr (State<T>) {
    value = required(state_named<T>(text_in(json)), name, "the name of one of its states");
  } else if constexpr (std::same_as<T, bool>) {
    value = required(json.is_boolean() ? std::optional{json.get<bool>()} : std::nullopt, name,
                     "true or false");
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = read_number<T>(json, name);
  } else if constexpr (std::same_as<T, Time> || std::same_as<T, Duration>) {
    value = T{Duration{read_number<Duration::rep>(json, name)}};
  } else if constexpr (std::same_as<T, Position>) {
    value = {read_number<std::uint64_t>(json, name)};
  } else if constexpr (List<T>) {
    if (!json.is_array()) throw std::invalid_argument{fmt::format("'{}' should be an array", name)};
    for (const auto& item : as_array(json))
      read<ElementOf<Field>>(item, name, value.emplace_back());
  } else {
    require_known_keys(json, name, Pointee<Field>::Traits::field_names);
    for_each_member<Pointee<Field>>(value, [&]<class Tag>(const char* key, auto& member, Tag) {
      read<Tag>(member_of(json, key), key, member);
    });
  }
}

}  // namespace

JsonObject readable_form_of(const Event& event) {
  Json body;
  for_each_kind([&]<class Kind, class Tag>(std::in_place_type_t<Kind>, Tag) {
    if (const auto* held = std::get_if<Kind>(&event.body)) body = write<Tag>(*held);
  });
  return object_of({{"position", event.position.index},
                    {"time", event.time},
                    {"original_time", event.original_time},
                    {"kind", kind_of(event.body)},
                    {"actor", write_string(event.actor.id.str())},
                    {"actor_kind", event.actor.kind},
                    {"assurance", event.actor.assurance},
                    {"version", event.version},
                    {"ends_command", event.ends_command},
                    {"salt", event.salt ? std::optional{event.salt->hex()} : std::nullopt},
                    {"body", std::move(body)}});
}

Event event_from(const Json& readable) {
  Event event;
  std::vector<std::string_view> known{"kind", "body"};
  const auto take = [&](std::string_view name, auto& value) {
    known.push_back(name);
    read(member_of(readable, name), name, value);
  };
  take("position", event.position);
  take("time", event.time);
  take("original_time", event.original_time);
  take("actor", event.actor.id);
  take("actor_kind", event.actor.kind);
  take("assurance", event.actor.assurance);
  take("version", event.version);
  take("ends_command", event.ends_command);
  take("salt", event.salt);
  require_known_keys(readable, "event", known);

  const auto kind = text_in(member_of(readable, "kind"));
  for_each_kind([&]<class Kind, class Tag>(std::in_place_type_t<Kind>, Tag) {
    if (kind == Pointee<Tag>::Traits::name)
      read<Tag>(member_of(readable, "body"), "body", event.body.emplace<Kind>(Kind{}));
  });
  if (kind != kind_of(event.body))
    throw std::invalid_argument{fmt::format("there is no kind of event '{}'", kind)};
  return event;
}

}  // namespace meshledger
