#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "platform/formats/json/json.hpp"
#include "platform/formats/json/lexer_input.hpp"
#include "platform/formats/json/outline.hpp"
#include "platform/formats/json/repairs.hpp"
#include "platform/formats/json/sax_builder.hpp"
#include "platform/formats/unicode.hpp"
#include "platform/limits.hpp"

namespace meshledger {
namespace {

/// What a reader accepts.
struct Dialect {
  bool refuses_ambiguity = false;
  bool mends_surrogates = false;
  std::size_t most_values = limits::json_values;
};

/// The part of the library's message that says what is wrong, without the input that it quotes.
std::string explanation_in(std::string_view message) {
  message = message.substr(0, message.find("; last read"));
  const auto dash = message.find(" - ");
  if (dash == std::string_view::npos) return "syntax error";
  return fmt::format("syntax error ({})", message.substr(dash + 3));
}

/// Past the first line, a person needs the line.
std::string place_in(std::string_view text, std::size_t byte) {
  const auto line = std::ranges::count(text.substr(0, byte), '\n') + 1;
  return line > 1 ? fmt::format("line {}", line) : fmt::format("byte {}", byte);
}

/// One run of the library's parser over a text. It is the parser's SAX handler.
class ParserRun : public JsonBuilder {
 public:
  ParserRun(std::string_view text, Options options)
      : JsonBuilder{options}, text_{text}, input_{text} {
    // The lexer would take this for the start of a byte order mark, and skip a second mark.
    if (text.starts_with('\xEF')) {
      explanation_ = "syntax error";
      return;
    }
    has_succeeded_ = Json::sax_parse(input_.begin(), input_.end(), this);
    if (explanation_.empty()) last_byte_ = input_.bytes_read() - 1;
    // The lexer takes a null byte for the end of the text.
    if (has_succeeded_ && text_[last_byte_] == '\0') has_succeeded_ = false;
  }

  bool string(const std::string& lexed) { return JsonBuilder::string(input_.content_of(lexed)); }
  bool key(const std::string& lexed) { return JsonBuilder::key(input_.content_of(lexed)); }
  static bool binary(const Json::binary_t& /*not_in_json*/) { return false; }

  bool parse_error(std::size_t bytes_lexed, const std::string& /*token*/,
                   const Json::exception& error) {
    constexpr int number_overflow = 406;
    has_met_overflow_ = error.id == number_overflow;
    last_byte_ = std::min(bytes_lexed + input_.bytes_skipped() - 1, text_.size());
    explanation_ = explanation_in(error.what());
    return false;
  }

  bool has_met_overflow() const { return has_met_overflow_; }
  /// Where the parser stopped. It is the size of the text if the text ended too soon.
  std::size_t last_byte() const { return last_byte_; }

  ParsedJson result() {
    if (has_succeeded_) return ParsedJson{release()};
    const auto key =
        outline_of(text_.substr(0, last_byte_)).last_key.substr(0, limits::quoted_key_bytes);
    return ParsedJson::failure(fmt::format("invalid JSON at {}{}{}: {}",
                                           place_in(text_, last_byte_),
                                           key.empty() ? "" : ", after the key ", key, cause()));
  }

 private:
  std::string cause() const {
    if (!stop_reason().empty()) return stop_reason();
    const auto rest = text_.substr(last_byte_);
    if (rest.empty() && !is_complete()) return "it is cut off";
    if (explanation_.find("UTF-8") != std::string::npos ||
        characters_of(rest.substr(0, 4)).starts_with(U'\uFFFD'))
      return "invalid UTF-8";
    if (rest.starts_with("//") || rest.starts_with("/*")) return "JSON has no comments";
    if (rest.starts_with("```")) return "take it out of its code fence";
    if (rest.starts_with('\0') && !is_complete())
      return "a null byte must be written as \\u0000, in a string";
    // A bracket also ends a misspelt word or number, which is then the fault.
    if ((rest.starts_with('}') || rest.starts_with(']')) &&
        explanation_.find("unexpected") != std::string::npos)
      return fmt::format("'{}' is out of place; is there a comma before it?", rest.front());
    return is_complete() ? "extra data" : explanation_;
  }

  std::string_view text_;
  JsonInput input_;
  bool has_succeeded_ = false;
  bool has_met_overflow_ = false;
  std::size_t last_byte_ = 0;
  std::string explanation_;
};

bool overflows(std::string_view number) {
  const ParserRun run{number, {}};
  return run.has_met_overflow() && run.last_byte() + 1 == number.size();
}

ParsedJson parse_strictly(std::string_view text, bool refuses_ambiguity) {
  if (ParserRun run{text, {.refuses_ambiguity = refuses_ambiguity}}; !run.has_met_overflow())
    return run.result();
  const auto marked = with_overflows_marked(std::string{text}, overflows);
  return ParserRun{marked, {.refuses_ambiguity = refuses_ambiguity, .has_marked_overflows = true}}
      .result();
}

ParsedJson parse_as(const Dialect& dialect, std::string_view text) {
  text = without_byte_order_mark(text);
  // Counted first, so that a failure takes no memory.
  if (has_more_values(text, dialect.most_values)) {
    return ParsedJson::failure(
        fmt::format("the JSON has too many values; the limit is {}", dialect.most_values));
  }
  auto json = parse_strictly(text, dialect.refuses_ambiguity);
  if (json || !dialect.mends_surrogates) return json;
  return parse_strictly(without_lone_surrogates(std::string{text}), dialect.refuses_ambiguity);
}

}  // namespace

ParsedJson ParsedJson::failure(std::string error) {
  ParsedJson failed{Json()};
  failed.error_ = std::move(error);
  return failed;
}

Json& ParsedJson::operator*() {
  if (!*this) throw std::invalid_argument{error_};
  return value_;
}

const Json& ParsedJson::operator*() const {
  if (!*this) throw std::invalid_argument{error_};
  return value_;
}

ParsedJson parse_json(std::string_view text) { return parse_as({}, text); }

ParsedJson parse_unambiguous_json(std::string_view text) {
  return parse_as({.refuses_ambiguity = true}, text);
}

ParsedJson parse_javascript_json(std::string_view text) {
  return parse_as({.mends_surrogates = true}, text);
}

ParsedJson parse_ledger_json(std::string_view text) {
  const auto bytes = std::ranges::count_if(text, [](unsigned char byte) { return byte > ' '; });
  const auto plausible = static_cast<std::size_t>(bytes) / limits::document_bytes_per_value;
  return parse_as(
      {.mends_surrogates = true, .most_values = std::max(plausible, limits::json_values)}, text);
}

ParsedJson parse_settings_json(std::string_view text) {
  return parse_json(without_comments_and_trailing_commas(std::string{text}));
}

}  // namespace meshledger
