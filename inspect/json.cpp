#include "inspect/json.hpp"

#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>

#include "eventlog/lines.hpp"
#include "inspect/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger {
namespace {

/// The place of the quote that closes the string at `opening`, or the end of `text`.
std::size_t end_of_string(std::string_view text, std::size_t opening) {
  auto place = opening + 1;
  while (place < text.size() && text[place] != '"') place += text[place] == '\\' ? 2U : 1U;
  return std::min(place, text.size());
}

/// Boost calls invalid UTF-8 a syntax error, so that cause is looked for at the place of the fault.
std::string cause_of(const boost::system::error_code& error, std::string_view rest) {
  if (error == boost::json::error::too_deep) {
    return fmt::format("nested too deep; the limit is {} levels", limits::json_depth);
  }
  if (error == boost::json::error::incomplete) return "it is cut off";
  if (!rest.empty() && characters_of(rest.substr(0, 4)).front() == U'\uFFFD')
    return "invalid UTF-8";
  return error.message();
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

}  // namespace

JsonObject object_of(std::initializer_list<JsonField> fields, JsonObject base) {
  base.reserve(base.size() + fields.size());
  for (const auto& field : fields) {
    if (!field.is_left_out) base.insert_or_assign(field.key, std::move(field.value));
  }
  return base;
}

const Json& member_of(const Json& json, std::string_view key) {
  static const Json null;
  const auto* member = json.is_object() ? json.get_object().if_contains(key) : nullptr;
  return member != nullptr ? *member : null;
}

std::optional<std::string_view> string_in(const Json& json) {
  if (!json.is_string()) return std::nullopt;
  return json.get_string();
}

const Json& member_at(const Json& json, std::initializer_list<std::string_view> path) {
  const auto* member = &json;
  for (const auto key : path) member = &member_of(*member, key);
  return *member;
}

const JsonArray& items_in(const Json& json) {
  static const JsonArray none;
  return json.is_array() ? json.get_array() : none;
}

std::optional<double> number_in(const Json& json) {
  if (!json.is_number()) return std::nullopt;
  return json.to_number<double>();
}

std::string to_text(const Json& json) { return as_utf8(boost::json::serialize(json)); }

Outcome<Json> parse_json(std::string_view text) {
  text = without_byte_order_mark(text);
  boost::json::parse_options options;
  options.max_depth = limits::json_depth;
  boost::json::parser parser{{}, options};
  boost::system::error_code error;
  const auto place = parser.write(text.data(), text.size(), error);
  if (!error) return parser.release();

  const auto key = outline_of(text.substr(0, place)).last_key.substr(0, limits::id_bytes);
  return refuse(Refusal::invalid_argument, "invalid JSON at byte {}{}{}: {}", place,
                key.empty() ? "" : ", after the key ", key, cause_of(error, text.substr(place)));
}

Outcome<Json> parse_javascript_json(std::string_view text) {
  auto json = parse_json(text);
  if (json) return json;
  return parse_json(without_lone_surrogates(std::string{text}));
}

Outline outline_of(std::string_view text) {
  Outline outline;
  std::size_t depth = 0;
  std::string_view last_string;
  std::optional<std::size_t> id_start;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const char character = text[place];
    if (depth == 1 && id_start && (character == ',' || character == '}')) {
      outline.id = text.substr(*id_start, place - *id_start);
      id_start.reset();
    }
    if (character == '"') {
      const auto opening = std::exchange(place, end_of_string(text, place));
      last_string = text.substr(opening, place + 1 - opening);
    } else if (character == ':') {
      outline.last_key = last_string;
      if (depth == 1 && last_string == R"("id")") id_start = place + 1;
    } else if (character == '{' || character == '[') {
      ++depth;
    } else if ((character == '}' || character == ']') && depth > 0) {
      --depth;
    }
  }
  outline.is_balanced = depth == 0;
  return outline;
}

}  // namespace meshledger
