#include "inspect/json.hpp"

#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>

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

void append_indented(std::string& text, const Json& json, const std::string& margin) {
  const auto* object = json.if_object();
  const auto* array = json.if_array();
  const auto inner = margin + "  ";
  if (object != nullptr && !object->empty()) {
    for (char lead = '{'; const auto& member : *object) {
      text += std::exchange(lead, ',') + inner + boost::json::serialize(member.key()) + ": ";
      append_indented(text, member.value(), inner);
    }
    text += margin + '}';
  } else if (array != nullptr && !array->empty()) {
    for (char lead = '['; const auto& item : *array) {
      text += std::exchange(lead, ',') + inner;
      append_indented(text, item, inner);
    }
    text += margin + ']';
  } else {
    text += boost::json::serialize(json);
  }
}

/// Boost calls invalid UTF-8 a syntax error, so that cause is looked for at the place of the fault.
std::string cause_of(const boost::system::error_code& error, std::string_view rest) {
  if (error == boost::json::error::too_deep) {
    return fmt::format("nested too deep; the limit is {} levels", limits::json_depth);
  }
  if (!rest.empty() && characters_of(rest.substr(0, 4)).front() == U'\uFFFD')
    return "invalid UTF-8";
  return error.message();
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

std::string to_indented_text(const Json& json) {
  std::string text;
  append_indented(text, json, "\n");
  return as_utf8(std::move(text));
}

Outcome<Json> parse_json(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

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
