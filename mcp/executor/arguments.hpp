#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mcp/executor/keyring.hpp"
#include "mcp/input/input_schema.hpp"

namespace meshledger::mcp {

/// Gives validated arguments the caller's own agent and fleet where they were left out, and ids in
/// place of names and short ids. It refuses an id from outside a token's repository, and text that
/// holds the token, which would then lie in the log for anyone to use.
std::optional<Refusal> resolve_arguments(Json& arguments, const InputSchema& schema,
                                         const Credentials& credentials,
                                         const mesh::AddressBook& addresses);

/// Validated arguments as values of the domain. It points into the JSON that it was made from.
class Arguments {
 public:
  explicit Arguments(const Json& object) : object_{&as_object(object)} {}

  template <class T>
  T get(std::string_view name) const {
    return as<T>(object_->at(name));
  }

  template <class T>
  std::optional<T> find(std::string_view name) const {
    const auto* value = find_member(*object_, name);
    if (value == nullptr) return std::nullopt;
    return as<T>(*value);
  }

  /// Empty if it is absent.
  template <class T>
  std::vector<T> list(std::string_view name) const {
    return find<std::vector<T>>(name).value_or(std::vector<T>{});
  }

  /// Equal for two requests exactly when they ask the same, however they spell it. The token is
  /// no part of that.
  std::string fingerprint() const;

 private:
  template <class T>
  static T as(const Json& value) {
    if constexpr (std::same_as<T, Arguments>) {
      return Arguments{value};
    } else if constexpr (std::same_as<T, Json>) {
      return value;
    } else if constexpr (std::same_as<T, std::string> || Identifier<T>) {
      return T{std::string{as_string(value)}};
    } else if constexpr (std::same_as<T, Text>) {
      return Text::salted(as<std::string>(value));
    } else if constexpr (ByteString<T>) {
      return T::of_hex(as_string(value)).value_or(T{});
    } else if constexpr (State<T>) {
      return state_named<T>(as_string(value)).value_or(T{});
    } else if constexpr (std::same_as<T, bool>) {
      return value.get<bool>();
    } else if constexpr (std::is_arithmetic_v<T>) {
      return value.get<T>();
    } else if constexpr (std::same_as<T, Duration>) {
      return Duration{as<Duration::rep>(value)};
    } else if constexpr (std::same_as<T, Time>) {
      return from_milliseconds(as<std::int64_t>(value));
    } else if constexpr (std::same_as<T, FractionalTime>) {
      return to_fractional_time(as<double>(value));
    } else if constexpr (List<T>) {
      T list;
      for (const auto& item : as_array(value)) list.push_back(as<typename T::value_type>(item));
      return list;
    } else {
      T map;
      for (const auto& member : as_object(value)) {
        map.emplace(std::string{member.first}, as<typename T::mapped_type>(member.second));
      }
      return map;
    }
  }

  const JsonObject* object_;
};

}  // namespace meshledger::mcp
