#include "bridges/mail/letter.hpp"

#include <array>
#include <map>

#include <boost/algorithm/string/replace.hpp>

#include "mesh/letters/rules.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/formats/time_text.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::mail {
namespace {

using FrontMatter = std::map<std::string, std::string, std::less<>>;

constexpr std::array<std::string_view, 10> known_keys{"id",
                                                      "from",
                                                      "to",
                                                      "type",
                                                      "date",
                                                      "subject",
                                                      "reply_to",
                                                      "auto",
                                                      "from_skill_version",
                                                      "from_protocol_version"};

template <class... Values>
Refusal no_letter(fmt::format_string<Values...> reason, Values&&... values) {
  return refuse(Refusal::invalid_argument, reason, std::forward<Values>(values)...);
}

/// Writers that think of front matter as YAML quote its values.
std::string unquoted(const std::string& value) {
  if (value.size() < 2 || value.front() != value.back()) return value;
  if (value.front() == '\'')
    return boost::replace_all_copy(value.substr(1, value.size() - 2), "''", "'");
  const auto json = parse_json(value.front() == '"' ? value : "");
  return json && json->is_string() ? std::string{text_in(*json)} : value;
}

std::string line_of(std::string_view key, const std::string& value) {
  const bool is_plain =
      unquoted(trimmed(value)) == value && value.find_first_of("\r\n") == std::string::npos;
  return fmt::format("{}: {}\n", key, is_plain ? value : to_text(Json(value)));
}

std::string take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trimmed(line);
}

std::size_t indentation_of(std::string_view text) { return text.find_first_not_of(" \t"); }

/// Only in a subject or an id can a # be part of the value.
std::string value_of(std::string_view key, std::string_view rest) {
  const bool is_free = key == "subject" || key == "id" || key == "reply_to";
  return unquoted(trimmed(is_free ? rest : rest.substr(0, rest.find(" #"))));
}

/// Leaves the body in `text`.
Outcome<FrontMatter> take_front_matter(std::string_view& text) {
  std::string line;
  std::size_t margin = 0;
  while (line.empty() && !text.empty()) {
    margin = indentation_of(text);
    line = take_line(text);
  }
  if (line != "---") return no_letter("it does not begin with a --- line");
  FrontMatter fields;
  while (!text.empty()) {
    // In YAML that is part of the value above, such as the letter that this one quotes.
    const bool is_nested = indentation_of(text) > margin;
    line = take_line(text);
    if (is_nested) continue;
    if (line == "---") return fields;
    const auto colon = line.find(':');
    const auto key = folded(trimmed(line.substr(0, colon)));
    if (colon == std::string::npos || std::ranges::count(known_keys, key) == 0) continue;
    const auto value = value_of(key, line.substr(colon + 1));
    if (!value.empty() && fields.emplace(key, value).first->second != value)
      return no_letter("it gives '{}' twice, with different values", key);
  }
  return no_letter("no --- line ends its front matter");
}

std::optional<std::string> field_of(const FrontMatter& fields, std::string_view key) {
  const auto found = fields.find(key);
  return found == fields.end() ? std::nullopt : std::optional{found->second};
}

std::vector<std::string> warnings_on(const FrontMatter& fields, const std::string& recipient) {
  std::vector<std::string> warnings;
  const auto expect = [&](std::string_view key, std::string_view own) {
    const auto value = field_of(fields, key);
    if (!value) warnings.push_back(fmt::format("it has no '{}'; meshledger uses {}", key, own));
    if (value && value != own) {
      warnings.push_back(fmt::format("its '{}' is {}; meshledger uses {}", key,
                                     start_of(*value, limits::id_bytes), own));
    }
  };
  expect("to", recipient);
  expect("from_skill_version", skill_version);
  expect("from_protocol_version", protocol_version);
  if (!type_called(field_of(fields, "type").value_or("")))
    warnings.emplace_back("its 'type' is missing or unknown, so it is read as info");
  return warnings;
}

}  // namespace

Action action_for(LetterType type) {
  if (type == LetterType::consult) return Action::reply;
  if (type == LetterType::exec_1) return Action::execute;
  return type == LetterType::exec_2 ? Action::blocked : Action::context;
}

std::string_view name_of(Action action) {
  constexpr std::array names{"reply", "execute", "blocked", "context"};
  return names.at(static_cast<std::size_t>(action));
}

std::optional<LetterType> type_called(std::string_view word) {
  return state_named<LetterType>(boost::replace_all_copy(folded(word), "-", "_"));
}

bool is_name(std::string_view name) {
  return !name.empty() && name.size() <= limits::mailbox_name_bytes &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") ==
             std::string_view::npos &&
         name.find_first_not_of("_-") == 0;
}

std::string fresh_letter_id(std::string_view sender, Time now) {
  auto time = format_rfc3339(now);
  std::erase_if(time, [](char mark) { return mark == '-' || mark == ':' || mark == '.'; });
  return fmt::format("{}-{}-{:.8}", time, sender, Digest::random().hex());
}

std::string normal_form_of(std::string_view text) {
  std::string normal;
  for (const char byte : text) {
    while (byte == '\n' && normal.ends_with('\r')) normal.pop_back();
    normal += byte;
  }
  return normal;
}

std::string file_for(const LetterFiled& letter, Time now) {
  auto text = "---\n" + line_of("id", letter.letter) + line_of("from", letter.sender) +
              line_of("to", letter.recipient) + line_of("type", mesh::label_of(letter.type)) +
              line_of("date", format_rfc3339(now)) +
              line_of("from_skill_version", std::string{skill_version}) +
              line_of("from_protocol_version", std::string{protocol_version});
  if (letter.subject) text += line_of("subject", std::string{letter.subject->content()});
  if (letter.reply_to) text += line_of("reply_to", *letter.reply_to);
  if (letter.automatic)
    text += line_of("auto", std::string{meshledger::name_of(*letter.automatic)});
  return text.append("---\n").append(letter.body.content());
}

Outcome<ParsedLetter> read_letter(std::string_view file, const std::string& recipient) {
  if (file.size() > limits::letter_bytes)
    return no_letter("it is longer than {} bytes", limits::letter_bytes);
  const auto whole = normal_form_of(file);
  if (as_utf8(whole) != whole) return no_letter("it is not UTF-8");
  std::string_view text = whole;
  const auto fields = take_front_matter(text);
  if (!fields) return fields.refusal();
  const auto field = [&](std::string_view key) { return field_of(*fields, key); };
  for (const auto* key : {"id", "from", "to"}) {
    if (!field(key)) return no_letter("it has no '{}'", key);
  }
  for (const auto* key : {"id", "from", "reply_to", "date"}) {
    if (field(key).value_or("").size() > limits::id_bytes)
      return no_letter("its '{}' is longer than {} bytes", key, limits::id_bytes);
  }
  const auto subject = field("subject");
  return ParsedLetter{
      .letter = {.letter = fields->at("id"),
                 .sender = fields->at("from"),
                 .recipient = recipient,
                 .type = type_called(field("type").value_or("")).value_or(LetterType::info),
                 .reply_to = field("reply_to"),
                 .automatic = state_named<AutomaticReply>(field("auto").value_or("")),
                 .subject = subject ? std::optional{Text::salted(*subject)} : std::nullopt,
                 .body = Text::salted(std::string{text}),
                 .was_found = true},
      .date = field("date"),
      .warnings = warnings_on(*fields, recipient)};
}

}  // namespace meshledger::mail
