#include <charconv>
#include <cmath>
#include <set>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>

#include "platform/formats/json/json.hpp"
#include "platform/formats/json/outline.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger {
namespace {

/// What a reader takes.
struct Dialect {
  bool refuses_ambiguity = false;
  /// And trailing commas.
  bool allows_comments = false;
  bool mends_surrogates = false;
  std::size_t most_values = limits::json_values;
};

/// Whether a JSON number, as it is written, has no fraction.
bool is_whole(std::string_view number) {
  const auto digits = number.substr(0, number.find_first_of("eE"));
  const auto last = digits.find_last_of("123456789");
  if (last == std::string_view::npos) return true;
  const auto point = std::min(digits.find('.'), digits.size());
  const double places =
      static_cast<double>(last) - static_cast<double>(point) + (last < point ? 1 : 0);
  const std::string exponent{number.substr(std::min(digits.size() + 1, number.size()))};
  return std::strtod(exponent.c_str(), nullptr) >= places;
}

/// Builds a value as Boost's own handler does. Before 1.83 that can misread a number's last digit.
class Builder {
 public:
  using Error = boost::system::error_code;
  using Part = boost::json::string_view;

  static constexpr std::size_t max_object_size = JsonObject::max_size();
  static constexpr std::size_t max_array_size = JsonArray::max_size();
  static constexpr std::size_t max_key_size = boost::json::string::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();

  explicit Builder(bool is_strict) : is_strict_{is_strict} { values_.reset(); }

  Json release() { return values_.release(); }
  /// Why this refused the text, if it did.
  std::string_view refusal() const { return objection_; }

  static bool on_document_begin(Error& /*error*/) { return true; }
  static bool on_document_end(Error& /*error*/) { return true; }
  static bool on_array_begin(Error& /*error*/) { return true; }
  static bool on_comment_part(Part /*part*/, Error& /*error*/) { return true; }
  static bool on_comment(Part /*part*/, Error& /*error*/) { return true; }

  bool on_object_begin(Error& /*error*/) {
    if (is_strict_) keys_.emplace_back();
    return true;
  }

  bool on_object_end(std::size_t size, Error& /*error*/) {
    if (is_strict_) keys_.pop_back();
    values_.push_object(size);
    return true;
  }

  bool on_array_end(std::size_t size, Error& /*error*/) {
    values_.push_array(size);
    return true;
  }
  bool on_bool(bool value, Error& /*error*/) {
    values_.push_bool(value);
    return true;
  }
  bool on_null(Error& /*error*/) {
    values_.push_null();
    return true;
  }
  bool on_number_part(Part part, Error& /*error*/) {
    pending_ += part;
    return true;
  }

  bool on_key_part(Part part, std::size_t /*size*/, Error& /*error*/) {
    pending_ += part;
    return true;
  }

  bool on_key(Part part, std::size_t /*size*/, Error& error) {
    const auto key = completed_by(part);
    values_.push_key(key);
    return !is_strict_ || keys_.back().emplace(key).second || object(error, "a key is repeated");
  }

  bool on_string_part(Part part, std::size_t /*size*/, Error& /*error*/) {
    values_.push_chars(part);
    return true;
  }

  bool on_string(Part part, std::size_t /*size*/, Error& /*error*/) {
    values_.push_string(part);
    return true;
  }

  bool on_int64(std::int64_t number, Part part, Error& error) {
    values_.push_int64(number);
    return admit(static_cast<double>(number), completed_by(part), error);
  }

  bool on_uint64(std::uint64_t number, Part part, Error& error) {
    values_.push_uint64(number);
    return admit(static_cast<double>(number), completed_by(part), error);
  }

  bool on_double(double number, Part part, Error& error) {
    const auto written = completed_by(part);
    // One that is out of range keeps Boost's infinity or zero.
    std::from_chars(written.begin(), written.end(), number);
    values_.push_double(number);
    return admit(number, written, error);
  }

 private:
  /// Lasts until the next call.
  std::string_view completed_by(std::string_view last) {
    if (pending_.empty()) return last;
    completed_ = std::exchange(pending_, {}).append(last);
    return completed_;
  }

  bool admit(double number, std::string_view written, Error& error) {
    if (!is_strict_ || std::trunc(number) != number) return true;
    return (std::abs(number) <= largest_exact_integer && is_whole(written)) ||
           object(error, "a number cannot be held exactly");
  }

  bool object(Error& error, std::string_view reason) {
    error = boost::json::error::syntax;
    objection_ = reason;
    return false;
  }

  bool is_strict_;
  boost::json::value_stack values_;
  /// Of each object that is open.
  std::vector<std::set<std::string>> keys_;
  std::string pending_;
  std::string completed_;
  std::string_view objection_;
};

/// Boost calls invalid UTF-8 a syntax error, so that cause is looked for at the place of the fault.
std::string cause_of(const boost::system::error_code& error, std::string_view rest) {
  if (error == boost::json::error::too_deep) {
    return fmt::format("nested too deep; the limit is {} levels", limits::json_depth);
  }
  if (error == boost::json::error::incomplete) return "it is cut off";
  if (!rest.empty() && characters_of(rest.substr(0, 4)).front() == U'\uFFFD')
    return "invalid UTF-8";
  if (rest.starts_with("//") || rest.starts_with("/*")) return "JSON has no comments";
  if (rest.starts_with("```")) return "take it out of its code fence";
  if (rest.starts_with('}') || rest.starts_with(']'))
    return fmt::format("'{}' is out of place; is there a comma before it?", rest.front());
  return error.message();
}

/// Past the first line, a person needs the line.
std::string place_in(std::string_view text, std::size_t byte) {
  const auto line = std::ranges::count(text.substr(0, byte), '\n') + 1;
  return line > 1 ? fmt::format("line {}", line) : fmt::format("byte {}", byte);
}

/// The UTF-16 unit that an escape at the start of `text` stands for, or 0.
unsigned unit_in(std::string_view text) {
  unsigned unit = 0;
  if (text.starts_with("\\u") && text.size() >= 6)
    std::from_chars(&text[2], text.data() + 6, unit, 16);
  return unit;
}

std::string without_lone_surrogates(std::string text) {
  const auto half_at = [&text](std::size_t place) {
    return unit_in(std::string_view{text}.substr(place)) & 0xfc00U;
  };
  constexpr unsigned leading = 0xd800;
  constexpr unsigned trailing = 0xdc00;
  for (auto place = text.find('\\'); place != std::string::npos;
       place = text.find('\\', place + 2)) {
    if (half_at(place) == leading && half_at(place + 6) == trailing) {
      place += 6;
    } else if (half_at(place) == leading || half_at(place) == trailing) {
      text.replace(place + 2, 4, "fffd");
    }
  }
  return text;
}

Outcome<Json> build(std::string_view text, const Dialect& dialect) {
  boost::json::parse_options options;
  options.max_depth = limits::json_depth;
  options.allow_comments = options.allow_trailing_commas = dialect.allows_comments;
  boost::json::basic_parser<Builder> parser{options, dialect.refuses_ambiguity};
  boost::system::error_code error;
  const auto place = parser.write_some(false, text.data(), text.size(), error);
  if (!error && place < text.size()) error = boost::json::error::extra_data;
  if (!error) return parser.handler().release();

  const auto key = outline_of(text.substr(0, place)).last_key.substr(0, limits::id_bytes);
  const auto refusal = parser.handler().refusal();
  return refuse(Refusal::invalid_argument, "invalid JSON at {}{}{}: {}", place_in(text, place),
                key.empty() ? "" : ", after the key ", key,
                refusal.empty() ? cause_of(error, text.substr(place)) : refusal);
}

Outcome<Json> parse(std::string_view text, const Dialect& dialect) {
  text = without_byte_order_mark(text);
  // Counted first, so that a refusal takes no memory.
  if (has_more_values(text, dialect.most_values)) {
    return refuse(Refusal::invalid_argument, "the JSON has too many values; the limit is {}",
                  dialect.most_values);
  }
  auto json = build(text, dialect);
  if (json || !dialect.mends_surrogates) return json;
  return build(without_lone_surrogates(std::string{text}), dialect);
}

}  // namespace

Outcome<Json> parse_json(std::string_view text) { return parse(text, {}); }

Outcome<Json> parse_unambiguous_json(std::string_view text) {
  return parse(text, {.refuses_ambiguity = true});
}

Outcome<Json> parse_javascript_json(std::string_view text) {
  return parse(text, {.mends_surrogates = true});
}

Outcome<Json> parse_ledger_json(std::string_view text) {
  const auto bytes = std::ranges::count_if(text, [](unsigned char byte) { return byte > ' '; });
  const auto plausible = static_cast<std::size_t>(bytes) / limits::document_bytes_per_value;
  return parse(text,
               {.mends_surrogates = true, .most_values = std::max(plausible, limits::json_values)});
}

Outcome<Json> parse_settings_json(std::string_view text) {
  return parse(text, {.allows_comments = true});
}

}  // namespace meshledger
