#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "platform/formats/json/json.hpp"

namespace meshledger {

/// Takes output a piece at a time.
using Sink = std::function<void(std::string_view)>;

/// Writes JSON as it comes, indented by 2, and with nothing in it that could steer a terminal.
class JsonWriter {
 public:
  /// By key, what writes the value of a member that is given as null, since it may be too large to
  /// hold as JSON.
  using Fillers = std::map<std::string_view, std::function<void()>>;

  explicit JsonWriter(Sink sink) : sink_{std::move(sink)} {}

  /// `members` writes keys and values in turn.
  void object(const std::function<void()>& members) { nest('{', members, '}'); }
  void array(const std::function<void()>& items) { nest('[', items, ']'); }
  void key(std::string_view name);
  void value(const Json& json, const Fillers& fillers = {});

 private:
  void nest(char opening, const std::function<void()>& content, char closing);
  void begin_element();
  void end_element();

  Sink sink_;
  std::string margin_ = "\n";
  bool is_first_ = true;
  bool follows_key_ = false;
};

/// What a JsonWriter writes for `json`.
std::string to_indented_text(const Json& json);

}  // namespace meshledger
