#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "platform/formats/json/json.hpp"
#include "platform/formats/time.hpp"

namespace meshledger::inspect {

/// Part of a record that nobody has vouched for: absent, or JSON of any type. It answers as
/// MeshFleet's JavaScript would, and points into the JSON that it was made from.
class Field {
 public:
  Field() = default;
  explicit Field(const Json& json) : json_{&json} {}

  Field operator[](std::string_view key) const;

  /// Null is present.
  bool is_present() const { return json_ != nullptr; }
  /// Null if it is absent.
  const Json& json() const;

  std::optional<std::string_view> string() const { return string_in(json()); }
  /// Empty unless it is a string.
  std::string_view text() const { return text_in(json()); }
  std::optional<double> number() const { return number_in(json()); }
  /// Nothing unless it is a whole number within the bounds.
  std::optional<std::int64_t> integer(std::int64_t least,
                                      std::int64_t most = latest_milliseconds) const;
  /// Nothing unless it is a number, or null, which counts as 0.
  std::optional<double> magnitude() const;
  /// Empty unless it is an array.
  std::vector<Field> items() const;

  /// No string, or nothing but white space.
  bool is_blank() const;
  /// Neither blank, nor what JavaScript makes of a missing value.
  bool is_usable() const;
  bool is_truthy() const;

  bool operator==(std::string_view text) const { return string() == text; }
  bool is_same_as(Field other) const {
    return is_present() == other.is_present() && is_same_json(json(), other.json());
  }
  /// False unless both have a magnitude.
  bool is_before(Field other) const;

  /// Short, for a finding's detail.
  std::string shown() const;

 private:
  const Json* json_ = nullptr;
};

}  // namespace meshledger::inspect

template <>
struct fmt::formatter<meshledger::inspect::Field> : formatter<std::string_view> {
  auto format(const meshledger::inspect::Field& field, format_context& context) const {
    return formatter<std::string_view>::format(field.shown(), context);
  }
};
