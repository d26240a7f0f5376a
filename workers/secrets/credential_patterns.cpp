#include "workers/secrets/credential_patterns.hpp"

#include <algorithm>
#include <array>

#include "schema/limits.hpp"
#include "workers/secrets/secret_values.hpp"

namespace meshledger::workers {
namespace {

/// How far past its prefix a credential must have shown itself to be one.
constexpr std::size_t telling_bytes = 256;

bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_ascii_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_letter_or_digit(char byte) {
  return is_ascii_digit(byte) || is_ascii_lower(byte) || (byte >= 'A' && byte <= 'Z');
}

/// The length of the letters, digits and `marks` with which `text` starts.
std::size_t span_of(std::string_view text, std::string_view marks) {
  const auto* end = std::ranges::find_if_not(text, [marks](char byte) {
    return is_letter_or_digit(byte) || marks.find(byte) != std::string_view::npos;
  });
  return static_cast<std::size_t>(end - text.begin());
}

/// Words that are joined by dashes, as in "sk-learn-compatible-estimators", have no such part.
bool has_random_part(std::string_view body) {
  constexpr std::size_t shortest_mixed = 12;
  constexpr std::size_t longer_than_a_word = 21;
  while (!body.empty()) {
    const auto part = body.substr(0, span_of(body, "+/"));
    const bool is_word = std::ranges::all_of(part.substr(part.empty() ? 0 : 1), is_ascii_lower);
    if (part.size() >= (is_word ? longer_than_a_word : shortest_mixed)) return true;
    body.remove_prefix(std::min(part.size() + 1, body.size()));
  }
  return false;
}

struct CredentialPattern;
/// Is given what follows the prefix.
using BodyReader = SecretMatch (*)(std::string_view rest, const CredentialPattern&);

SecretMatch random_body(std::string_view rest, const CredentialPattern& pattern);

struct CredentialPattern {
  /// `its_marks` are what its body may hold besides letters and digits.
  constexpr CredentialPattern(std::string_view its_prefix, std::size_t least_bytes,
                              std::string_view its_marks = "", BodyReader reader = random_body)
      : prefix{its_prefix}, least{least_bytes}, marks{its_marks}, read{reader} {}

  std::string_view prefix;
  std::size_t least;
  std::string_view marks;
  BodyReader read;
};

/// All of the body, without a full stop that ends the sentence.
SecretMatch whole_body(std::string_view rest, const CredentialPattern& pattern) {
  const auto span = span_of(rest, pattern.marks);
  return {.end = rest.substr(0, span).find_last_not_of('.') + 1, .may_grow = span == rest.size()};
}

SecretMatch random_body(std::string_view rest, const CredentialPattern& pattern) {
  const auto start = rest.substr(0, span_of(rest.substr(0, telling_bytes), pattern.marks));
  if (start.size() >= pattern.least && has_random_part(start)) return whole_body(rest, pattern);
  return {.may_grow = start.size() == rest.size()};
}

/// A JSON Web Token. Any JSON in base64 starts as one does, but has no second such part.
SecretMatch web_token_body(std::string_view rest, const CredentialPattern& pattern) {
  const auto start = rest.substr(0, span_of(rest.substr(0, 2 * telling_bytes), pattern.marks));
  if (start.find(".eyJ") != std::string_view::npos) return whole_body(rest, pattern);
  return {.may_grow = start.size() == rest.size()};
}

/// As in `://user:password@host`. A word such as "password", or a `$VARIABLE`, is an example.
SecretMatch url_password(std::string_view rest, const CredentialPattern& pattern) {
  const auto login = rest.substr(0, span_of(rest.substr(0, telling_bytes), pattern.marks));
  if (login.size() == rest.size()) return {.may_grow = true};
  const auto colon = login.find(':');
  if (rest[login.size()] != '@' || colon == std::string_view::npos) return {};
  const auto password = login.substr(colon + 1);
  if (!is_distinctive(password) || password.starts_with('$')) return {};
  return {.start = colon + 1, .end = login.size()};
}

/// The lines of base64 under a PEM heading, however they are separated or numbered. It stops at a
/// quote, so a key that was cut short does not take the end of its JSON string along.
SecretMatch private_key_body(std::string_view rest, const CredentialPattern& /*pattern*/) {
  constexpr std::size_t shortest_line = 24;
  constexpr std::string_view footer = "-----END";
  const auto heading = rest.substr(0, span_of(rest.substr(0, telling_bytes), " "));
  const auto start = heading.size() + std::string_view{"-----"}.size();
  if (start >= rest.size()) return {.may_grow = true};
  if (heading.find("PRIVATE KEY") == std::string_view::npos) return {};

  std::size_t end = 0;
  for (auto next = heading.size(); next < std::max(start, end) + telling_bytes;) {
    const auto line = span_of(rest.substr(next), "+/=");
    if (line >= shortest_line) end = next + line;
    next += line;
    if (next == rest.size()) return {.start = start, .end = end, .may_grow = true};
    if (end > 0 && rest.substr(next).starts_with(footer)) return {.start = start, .end = next};
    if (rest[next++] == '"') break;
  }
  return {.start = start, .end = end};
}

constexpr std::string_view url_safe = "-_";
constexpr std::string_view base64_marks = "+/=";

constexpr auto credential_patterns = std::to_array<CredentialPattern>({
    // Anthropic, OpenAI and OpenRouter; xAI; Groq; Hugging Face; Google.
    {"sk-", 20, url_safe},
    {"xai-", 32},
    {"gsk_", 32},
    {"hf_", 30},
    {"AIza", 30, url_safe},
    {"ya29.", 30, "-_."},
    // GitHub, GitLab, npm and PyPI.
    {"ghp_", 20},
    {"gho_", 20},
    {"ghu_", 20},
    {"ghs_", 20},
    {"ghr_", 20},
    {"github_pat_", 20, "_"},
    {"glpat-", 20, "-_."},
    {"npm_", 30},
    {"pypi-", 50, url_safe},
    // Slack and Stripe.
    {"xoxa-", 20, "-"},
    {"xoxb-", 20, "-"},
    {"xoxp-", 20, "-"},
    {"xapp-", 20, "-"},
    {"sk_live_", 16},
    {"sk_test_", 16},
    {"rk_live_", 16},
    {"whsec_", 24, base64_marks},
    // AWS, whose secret key has no prefix but its name.
    {"AKIA", 16},
    {"ASIA", 16},
    {"AWS_SECRET_ACCESS_KEY=", 40, base64_marks},
    {"aws_secret_access_key=", 40, base64_marks},
    {"aws_secret_access_key = ", 40, base64_marks},
    // Our own.
    {"mlt_", 32},
    {"mlh_", 32},
    {"mls_", 32},
    // Those of standards.
    {"Bearer ", 20, "-_.~+/="},
    {"Authorization: Basic ", 12, base64_marks},
    {"eyJ", 0, "-_.", web_token_body},
    {"://", 0, "-_.~%!$&*+=:", url_password},
    {"-----BEGIN ", 0, "", private_key_body},
});

/// The letter that ends an escape such as `\n`, or a terminal's colour, is no part of a word.
bool ends_in_word(std::string_view before) {
  if (before.empty() || !is_letter_or_digit(before.back())) return false;
  const char first = before.front();
  return first != '\\' && first != '[' && (before.back() != 'm' || !is_ascii_digit(first));
}

}  // namespace

std::vector<std::string_view> credential_prefixes() {
  std::vector<std::string_view> prefixes;
  std::ranges::transform(credential_patterns, std::back_inserter(prefixes),
                         &CredentialPattern::prefix);
  return prefixes;
}

SecretMatch credential_at(std::string_view before, std::string_view text) {
  if (is_letter_or_digit(text.front()) && ends_in_word(before)) return {};
  const bool is_cut = text.size() >= limits::longest_secret_bytes;
  text = text.substr(0, limits::longest_secret_bytes);
  for (const auto& pattern : credential_patterns) {
    if (pattern.prefix.starts_with(text)) return {.may_grow = true};
    if (!text.starts_with(pattern.prefix)) continue;
    const auto kept = pattern.prefix.size();
    const auto [start, end, may_grow] = pattern.read(text.substr(kept), pattern);
    return {
        .start = kept + start, .end = end > 0 ? kept + end : 0, .may_grow = may_grow && !is_cut};
  }
  return {};
}

}  // namespace meshledger::workers
