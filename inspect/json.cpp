#include "inspect/json.hpp"

#include "schema/limits.hpp"

namespace meshledger {
namespace {

/// An error quotes the input, which may be huge.
constexpr std::size_t longest_quotation = 200;

/// The place of the quote that closes the string at `opening`, or the end of `text`.
std::size_t end_of_string(std::string_view text, std::size_t opening) {
  auto place = opening + 1;
  while (place < text.size() && text[place] != '"') place += text[place] == '\\' ? 2U : 1U;
  return std::min(place, text.size());
}

}  // namespace

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string as_utf8(std::string text) {
  return Json::parse(to_text(std::move(text))).get<std::string>();
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\n\v\f\r") == std::string_view::npos;
}

Outcome<JsonInput> parse_json(std::string_view text) {
  if (outline_of(text).depth > limits::json_depth) {
    return refuse(Refusal::invalid_argument, "the JSON is nested too deep; the limit is {} levels",
                  limits::json_depth);
  }
  const auto invalid = [&](const std::exception& error, std::size_t place) {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);  // The library's name for the exception.
    const auto key = outline_of(text.substr(0, place)).last_key.substr(0, longest_quotation);
    return refuse(Refusal::invalid_argument, "invalid JSON{}{}: {}",
                  key.empty() ? "" : " after the key ", key, cause.substr(0, longest_quotation));
  };
  // The library would take a NUL for the end of the text, and ignore what follows.
  if (text.find('\0') != std::string_view::npos) {
    return refuse(Refusal::invalid_argument, "invalid JSON: it holds a NUL byte");
  }
  try {
    return JsonInput::parse(text);
  } catch (const JsonInput::parse_error& error) {
    return invalid(error, error.byte);
  } catch (const JsonInput::out_of_range& number_too_large) {
    return invalid(number_too_large, 0);
  }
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
      outline.depth = std::max(outline.depth, ++depth);
    } else if ((character == '}' || character == ']') && depth > 0) {
      --depth;
    }
  }
  outline.is_balanced = depth == 0;
  return outline;
}

}  // namespace meshledger
