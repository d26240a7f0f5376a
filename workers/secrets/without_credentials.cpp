#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <string_view>

#include "workers/secrets/secret_masker.hpp"

namespace meshledger::workers {
namespace {

constexpr std::size_t shortest_labelled_value = 4;
constexpr std::size_t shortest_prefixed_value = 8;

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Moves forward through a text. Each `skip` returns whether it has moved.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : text_{text} {}

  std::size_t place() const { return place_; }

  /// The first of `words`, which are in lower case, that comes next in any case.
  bool skip_word(std::initializer_list<std::string_view> words) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    const auto* found = std::ranges::find_if(words, [&](std::string_view word) {
      return std::ranges::equal(text_.substr(place_, word.size()), word, {}, lower);
    });
    if (found != words.end()) place_ += found->size();
    return found != words.end();
  }

  bool skip_while(const auto& is_wanted) {
    const auto start = place_;
    while (place_ < text_.size() && is_wanted(text_[place_])) ++place_;
    return place_ > start;
  }

  bool skip_spaces() {
    return skip_while([](char letter) { return letter == ' '; });
  }

  bool skip_to_whitespace_or(std::string_view ends) {
    return skip_while([ends](char letter) {
      return std::isspace(static_cast<unsigned char>(letter)) == 0 &&
             ends.find(letter) == std::string_view::npos;
    });
  }

 private:
  std::string_view text_;
  std::size_t place_ = 0;
};

/// Skips what announces a credential: `Bearer `, `"api_key": "`, or the `://user:` of a URL.
bool skip_label(TextCursor& text) {
  if (text.skip_word({"bearer", "basic"})) return text.skip_spaces();
  if (text.skip_word({"://"})) {
    if (!text.skip_to_whitespace_or(":/@") || !text.skip_word({":"})) return false;
    auto password = text;
    return password.skip_to_whitespace_or("@/") && password.skip_word({"@"});
  }
  if (!text.skip_word(
          {"apikey", "api_key", "api-key", "secret", "token", "password", "passwd", "credential"}))
    return false;
  text.skip_while([](char letter) { return is_in_word(letter) || letter == '-'; });
  text.skip_word({"\"", "'"});
  text.skip_spaces();
  if (!text.skip_word({":", "="})) return false;
  text.skip_spaces();
  text.skip_word({"\"", "'"});
  return true;
}

SecretMatch labelled_value_at(std::string_view text, std::size_t place) {
  TextCursor cursor{text.substr(place)};
  if (!skip_label(cursor)) return {};
  const auto start = cursor.place();
  cursor.skip_to_whitespace_or("\"',;&@");
  if (cursor.place() - start < shortest_labelled_value) return {};
  return {.start = start, .end = cursor.place()};
}

/// Passes over a plain word, unless it is assigned or is called a password.
SecretMatch typed_value_at(std::string_view text, std::size_t place) {
  constexpr std::size_t longest_word = 16;
  const auto match = labelled_value_at(text, place);
  const auto label = text.substr(place, match.start);
  auto value = text.substr(place + match.start, match.end - match.start);
  value = value.substr(0, value.find_last_not_of(".:?!)") + 1);
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  const bool is_word = value.size() <= longest_word && std::ranges::all_of(value, is_letter) &&
                       label.find('=') == std::string_view::npos &&
                       !TextCursor{label}.skip_word({"pass", "://"});
  return is_word ? SecretMatch{} : match;
}

SecretMatch prefixed_value_at(std::string_view text, std::size_t place) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"sk-", "xai-", "gsk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
       "xoxa-", "xoxb-", "xoxp-", "AKIA", "AIza", "eyJ", "mlh_", "mls_", "mlt_"});
  if (place > 0 && is_in_word(text[place - 1])) return {};
  const auto rest = text.substr(place);
  const auto* prefix =
      std::ranges::find_if(prefixes, [rest](auto each) { return rest.starts_with(each); });
  if (prefix == prefixes.end()) return {};
  TextCursor cursor{rest};
  cursor.skip_while([](char each) { return is_in_word(each) || each == '.' || each == '-'; });
  if (cursor.place() < prefix->size() + shortest_prefixed_value) return {};
  return {.start = 0, .end = cursor.place()};
}

std::string with_matches_masked(std::string_view text,
                                SecretMatch (*match_at)(std::string_view, std::size_t)) {
  std::string clean;
  for (std::size_t place = 0; place < text.size();) {
    if (const auto match = match_at(text, place); match.end > 0) {
      clean.append(text.substr(place, match.start)).append(secret_mask);
      place += match.end;
    } else {
      clean += text[place++];
    }
  }
  return clean;
}

}  // namespace

std::string without_credentials(const std::string& text) {
  return with_matches_masked(with_matches_masked(text, labelled_value_at), prefixed_value_at);
}

std::string without_typed_credentials(const std::string& text) {
  return with_matches_masked(with_matches_masked(text, typed_value_at), prefixed_value_at);
}

}  // namespace meshledger::workers
