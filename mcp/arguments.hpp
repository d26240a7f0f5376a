#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inspect/json.hpp"
#include "schema/concepts.hpp"

namespace meshledger::mcp {

/// Admits the arguments of one tool, by its input schema.
class ArgumentCheck {
 public:
  explicit ArgumentCheck(const Json& shape);
  ArgumentCheck(const ArgumentCheck&) = delete;
  ArgumentCheck& operator=(const ArgumentCheck&) = delete;
  ~ArgumentCheck();

  /// Drops nulls and unknown keys, and reads a string as the number, boolean, array or object that
  /// the schema declares, since hosts send those quoted. Then names the first field that is wrong.
  std::optional<Refusal> admit(JsonInput& arguments) const;

 private:
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

/// Admitted arguments as values of the domain. It points into the JSON that it was made from.
class Arguments {
 public:
  explicit Arguments(const JsonInput& object) : object_{&object} {}

  template <class T>
  T get(const char* name) const {
    return as<T>(object_->at(name));
  }

  template <class T>
  std::optional<T> find(const char* name) const {
    if (!object_->contains(name)) return std::nullopt;
    return get<T>(name);
  }

 private:
  template <class T>
  static T as(const JsonInput& value) {
    if constexpr (std::same_as<T, Arguments>) {
      return Arguments{value};
    } else if constexpr (Identifier<T>) {
      return T{value.get<std::string>()};
    } else if constexpr (std::same_as<T, Text>) {
      return Text::seal(value.get<std::string>());
    } else if constexpr (State<T>) {
      return state_named<T>(value.get_ref<const std::string&>()).value_or(T{});
    } else if constexpr (std::same_as<T, FractionalTime>) {
      return to_fractional_time(value.get<double>());
    } else if constexpr (List<T>) {
      T list;
      for (const auto& item : value) list.push_back(as<typename T::value_type>(item));
      return list;
    } else {
      return value.get<T>();
    }
  }

  const JsonInput* object_;
};

}  // namespace meshledger::mcp
