#pragma once

#include <limits>
#include <stdexcept>

#include "inspect/meshfleet/field.hpp"
#include "schema/events.hpp"

namespace meshledger::inspect {

/// Takes the typed values out of one of MeshFleet's records. What is left is its remainder.
class RecordReader {
 public:
  explicit RecordReader(const Json& record) {
    if (!record.is_object()) throw std::invalid_argument{"it is not an object"};
    rest_ = record;
  }

  Field peek(std::string_view key) const { return Field{rest_}[key]; }
  void drop(std::string_view key) { as_object(rest_).erase(key); }
  const JsonObject& remainder() const { return as_object(rest_); }

  /// Nothing, and the key stays, unless a T can stand for its value.
  template <class T>
  std::optional<T> take(std::string_view key) {
    auto value = convert<T>(peek(key));
    if constexpr (std::same_as<T, Time>) require_milliseconds(key);
    if (value) drop(key);
    return value;
  }

  /// For a list whose absence an event cannot tell from its being empty.
  template <class T>
  std::vector<T> take_list(std::string_view key) {
    if (items_in(peek(key).json()).empty()) return {};
    return take<std::vector<T>>(key).value_or(std::vector<T>{});
  }

  template <class T>
  T require(std::string_view key) {
    if (auto value = take<T>(key)) return *std::move(value);
    throw std::invalid_argument{
        fmt::format("its {} is {}, which no event can hold", key, peek(key))};
  }

  /// For a value that rules go by, so that one which is there must not be passed over.
  template <class T>
  T take_or(std::string_view key, T usual) {
    if (!peek(key).json().is_null()) return require<T>(key);
    drop(key);
    return usual;
  }

 private:
  /// In milliseconds these are times from 1973 to 5138. In any other unit, no such time is.
  void require_milliseconds(std::string_view key) const {
    constexpr double earliest = 1e11;
    constexpr double factor = 1000;
    const auto count = peek(key).number().value_or(earliest);
    // A deadline is whatever its proposer gave, and MeshFleet took it for milliseconds too.
    if (key == "deadline") return;
    const bool is_seconds = count >= earliest / factor && count < earliest;
    if (!is_seconds && count < earliest * factor) return;
    throw std::invalid_argument{
        fmt::format("its {} is {}, which looks like {} since 1970; times are in milliseconds", key,
                    peek(key), is_seconds ? "seconds" : "microseconds or nanoseconds")};
  }

  template <class T>
  static std::optional<T> convert(Field field) {
    if constexpr (std::same_as<T, double>) {
      return field.number();
    } else if constexpr (std::same_as<T, bool>) {
      return field.json().is_boolean() ? std::optional{field.json().get<bool>()} : std::nullopt;
    } else if constexpr (ByteString<T>) {
      return T::of_hex(field.text());
    } else if constexpr (std::is_integral_v<T>) {
      return std::optional<T>{field.integer(
          std::max<std::int64_t>(std::numeric_limits<T>::min(), -largest_exact_integer),
          std::min<std::int64_t>(std::numeric_limits<T>::max(), largest_exact_integer))};
    } else if constexpr (std::same_as<T, Time>) {
      const auto count = field.number();
      return count ? std::optional{ceil<Duration>(to_fractional_time(*count))} : std::nullopt;
    } else if constexpr (State<T>) {
      return state_named<T>(field.text());
    } else if constexpr (List<T>) {
      T list;
      for (const auto item : field.items()) {
        auto value = convert<typename T::value_type>(item);
        if (!value) return std::nullopt;
        list.push_back(*std::move(value));
      }
      return field.json().is_array() ? std::optional{std::move(list)} : std::nullopt;
    } else if constexpr (std::same_as<T, Text>) {
      return field.string() ? std::optional{Text::salted(std::string{field.text()})} : std::nullopt;
    } else if constexpr (std::is_aggregate_v<T>) {
      return whole<T>(field);
    } else {
      return field.string() ? std::optional{T{std::string{field.text()}}} : std::nullopt;
    }
  }

  /// An object within a record, which has no remainder of its own.
  template <class T>
  static std::optional<T> whole(Field field) {
    try {
      RecordReader reader{field.json()};
      T value;
      reader.read(value);
      return reader.remainder().empty() ? std::optional{std::move(value)} : std::nullopt;
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
  }

  void read(ImportedDiagnostic& diagnostic) {
    diagnostic = {.severity = require<std::string>("severity"),
                  .code = take<std::string>("code"),
                  .message = require<Text>("message")};
  }

  void read(TemplateAgent& agent) {
    agent = {.role = require<std::string>("role"),
             .prompt = require<Text>("prompt"),
             .agent_file = take<std::string>("agent"),
             .runtime = take<std::string>("runtime"),
             .model = take<std::string>("model"),
             .access = take<FileAccess>("access"),
             .cwd = take<std::string>("cwd"),
             .isolation = take<Isolation>("isolation"),
             .workspace_binding = take<std::string>("workspace_binding"),
             .expects_artifact = take<bool>("expects_artifact")};
  }

  void read(WorkEvidence& evidence) {
    evidence = {.kind = require<EvidenceKind>("kind"),
                .handle = require<std::string>("handle"),
                .digest = take<Digest>("digest")};
  }

  Json rest_;
};

}  // namespace meshledger::inspect
