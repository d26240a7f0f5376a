#include "workers/secrets/secret_values.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/find.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::workers {
namespace {

std::string escaped_for_json(std::string_view value) {
  const auto quoted = to_text(Json(value));
  return quoted.substr(1, quoted.size() - 2);
}

std::string with_backslashes(std::string_view value, std::string_view marks) {
  std::string text;
  for (const char byte : value) {
    if (marks.find(byte) != std::string_view::npos) text += '\\';
    text += byte;
  }
  return text;
}

/// Python writes all beyond ASCII as `\uXXXX`, and Go the marks of HTML.
std::string with_code_units(std::string_view escaped, bool (*is_written_so)(char32_t)) {
  std::string text;
  for (const char32_t character : characters_of(escaped)) {
    const std::uint32_t code = character;
    if (!is_written_so(character)) {
      text += utf8_of({character});
    } else if (code <= 0xFFFF) {
      text += fmt::format("\\u{:04x}", code);
    } else {
      text += fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (code >> 10U), 0xDC00 + (code & 0x3FFU));
    }
  }
  return text;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_secret_word(std::string_view word) {
  const auto endings = {"TOKEN", "SECRET", "PASS", "PASSWORD", "PASSWD", "PASSPHRASE", "KEY"};
  if (is_one_of(word, {"BYPASS", "COMPASS", "HOTKEY", "MONKEY", "PUBKEY", "VALKEY"})) return false;
  return is_one_of(word, {"KEYS", "TOKENS", "PW", "PWD", "PAT", "AUTH", "AUTHORIZATION",
                          "CREDENTIAL", "CREDENTIALS", "CREDS", "COOKIE", "SECRETS", "DSN"}) ||
         std::ranges::any_of(endings, [word](const char* end) { return word.ends_with(end); });
}

bool looks_secret(const std::string& variable) {
  const auto name = boost::to_upper_copy(variable);
  if (name == "PWD" || name.starts_with("GIT_CONFIG_KEY_") || name.ends_with("PUBLIC_KEY"))
    return false;
  if (name.ends_with("WEBHOOK") || name.ends_with("WEBHOOK_URL") ||
      name.ends_with("CONNECTION_STRING"))
    return true;
  std::vector<std::string> words;
  boost::split(words, name, !boost::is_alpha());
  // These tell something about a secret, and are not it.
  return std::ranges::any_of(words, is_secret_word) &&
         !is_one_of(words.back(),
                    {"FILE",   "PATH",     "DIR",    "SOCK",    "URL",      "URI",   "ENDPOINT",
                     "HOST",   "DOMAIN",   "NAME",   "USER",    "USERNAME", "TYPE",  "MODE",
                     "METHOD", "PROVIDER", "HELPER", "COMMAND", "PREFIX",   "LIMIT", "TTL"});
}

bool names_a_file(const std::string& value) {
  std::error_code unreachable;
  return value.starts_with('/') && std::filesystem::exists(value, unreachable);
}

/// What stands before a variable's value when a shell, JSON, Python, Node.js or YAML prints it.
std::vector<std::string> labels_of(const std::string& name) {
  std::vector<std::string> labels;
  for (const auto* marks : {"=", "=\"", "='", "\":\"", "\": \"", "': '", ": '", ": "}) {
    labels.push_back(name + marks);
    if (auto escaped = escaped_for_json(labels.back()); escaped != labels.back())
      labels.push_back(std::move(escaped));
  }
  return labels;
}

void add_secret(const std::vector<std::string>& labels, const std::string& value,
                std::vector<Secret>& secrets) {
  constexpr std::size_t shortest_behind_label = 4;
  if (is_distinctive(value)) {
    for (auto& spelling : spellings_of(value)) secrets.push_back({.text = std::move(spelling)});
  } else if (value.size() >= shortest_behind_label && !is_one_of(value, {"true", "false"})) {
    for (const auto& spelling : spellings_of(value)) {
      for (const auto& label : labels)
        secrets.push_back({.text = label + spelling, .label_bytes = label.size()});
    }
  }
}

/// As in a JDBC URL, or in a string that connects to a database.
void add_password_parameter(const std::string& value, std::vector<Secret>& secrets) {
  const auto label = boost::ifind_first(value, "password=");
  if (label.empty()) return;
  const std::string rest{label.end(), value.end()};
  add_secret({std::string(label.begin(), label.end())}, rest.substr(0, rest.find_first_of("&; ")),
             secrets);
}

void add_url_password(const std::string& value, std::vector<Secret>& secrets) {
  const auto login = value.find("://");
  const auto host = value.rfind('@', value.find('/', login + 3));
  const auto colon = value.find(':', login + 1);
  if (login == std::string::npos || host == std::string::npos || colon > host) return;
  add_secret({value.substr(login, colon + 1 - login)}, value.substr(colon + 1, host - colon - 1),
             secrets);
}

/// `grep` prints one line of a key, a shell joins its lines, and "Bearer" is often left off.
void add_long_words(const std::string& value, std::vector<Secret>& secrets) {
  constexpr std::size_t long_word = 20;
  std::istringstream words{value};
  for (std::string word; words >> word;) {
    if (word.size() >= long_word && word != value) add_secret({}, word, secrets);
  }
}

}  // namespace

std::vector<std::string> spellings_of(std::string_view value) {
  const auto escaped = escaped_for_json(value);
  std::set<std::string> spellings{std::string{value}};
  for (const auto& spelling :
       {escaped, boost::replace_all_copy(escaped, "/", "\\/"),
        with_code_units(escaped, [](char32_t each) { return each > 0x7E; }),
        with_code_units(escaped,
                        [](char32_t each) { return each == '<' || each == '>' || each == '&'; }),
        // Within Bash's double quotes, its single ones, and Python's.
        with_backslashes(value, R"(\"$`)"),
        boost::replace_all_copy(std::string{value}, "'", R"('\'')"),
        with_backslashes(value, R"(\')")}) {
    spellings.insert({spelling, escaped_for_json(spelling)});
  }
  return {spellings.begin(), spellings.end()};
}

bool is_distinctive(std::string_view value) {
  constexpr std::size_t longest_plain = 11;  // As in "development".
  return value.size() >= limits::shortest_secret_bytes &&
         (value.size() > longest_plain ||
          !(boost::all(value, boost::is_alpha() || boost::is_any_of("_")) ||
            boost::all(value, boost::is_digit())));
}

std::vector<Secret> secrets_in(const Environment& environment) {
  std::vector<Secret> secrets;
  for (const auto& entry : environment.entries()) {
    const auto name = entry.substr(0, entry.find('='));
    const auto value = trimmed(entry.substr(name.size() + 1));
    add_url_password(value, secrets);
    add_password_parameter(value, secrets);
    const bool is_count = name.ends_with("_TOKENS") && boost::all(value, boost::is_digit());
    if (!looks_secret(name) || is_count || names_a_file(value)) continue;
    add_secret(labels_of(name), value, secrets);
    add_long_words(value, secrets);
  }
  return secrets;
}

}  // namespace meshledger::workers
