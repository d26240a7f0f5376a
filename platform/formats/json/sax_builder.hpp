#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/json/json.hpp"

namespace meshledger {

/// Builds a value from the parser's SAX events. The library's own builder searches an object for
/// each key that it adds, and has no limit on depth. This one makes each object and array once,
/// when it ends and its size is known. An event returns false to stop the parser.
class JsonBuilder {
 public:
  struct Options {
    bool refuses_ambiguity = false;
    /// The text came from `with_overflows_marked`.
    bool has_marked_overflows = false;
  };

  explicit JsonBuilder(Options options) : options_{options} {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t number);
  bool number_unsigned(std::uint64_t number);
  bool number_float(double number, const std::string& written);
  bool string(std::string_view text);
  bool key(std::string_view name);
  bool start_object(std::size_t unknown_size);
  bool end_object();
  bool start_array(std::size_t unknown_size);
  bool end_array();

  /// Whether the outermost value has ended.
  bool is_complete() const { return starts_.empty() && !values_.empty(); }
  /// Requires that it is complete.
  Json release() { return std::move(values_.front()); }
  /// Why an event returned false. Empty if none did.
  const std::string& stop_reason() const { return stop_reason_; }

 private:
  bool add(Json value);
  bool close(Json container);
  bool stop(std::string_view reason);

  Options options_;
  /// The values and the keys of all open containers, outermost first.
  JsonArray values_;
  std::vector<std::string> keys_;
  /// Where each open container starts in `values_`.
  std::vector<std::size_t> starts_;
  /// The keys of each open object, if ambiguity is refused.
  std::vector<std::set<std::string>> key_sets_;
  std::string stop_reason_;
};

}  // namespace meshledger
