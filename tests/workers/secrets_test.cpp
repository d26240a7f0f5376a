#include <random>
#include <regex>

#include "tests/support/catch.hpp"
#include "workers/secrets/secret_masker.hpp"

namespace meshledger::testing {
namespace {

using workers::SecretMasker;

/// Put together here, so that no scanner takes this file for a leak.
std::string random_text(std::size_t size) {
  std::string text;
  while (text.size() < size) text += "Q7LM2VX9RT4KP8ZW3HN6";
  return text.substr(0, size);
}

/// What comes of `stream`, which must be the same wherever it is divided.
std::string mask_text(SecretMasker masker, std::string_view stream) {
  auto whole = masker(stream);
  for (std::size_t place = 0; place <= stream.size(); ++place) {
    auto passed = masker.pass(stream.substr(0, place));
    passed += masker.pass(stream.substr(place));
    REQUIRE(passed + masker.finish() == whole);
  }
  std::string dribbled;
  for (const char byte : stream) dribbled += masker.pass({&byte, 1});
  REQUIRE(dribbled + masker.finish() == whole);
  return whole;
}

SecretMasker masker_of(const Environment& environment) {
  return SecretMasker{workers::secrets_in(environment)};
}

TEST_CASE("a secret is taken out of a stream wherever the stream is divided") {
  CHECK(mask_text(SecretMasker{std::vector<workers::Secret>{{"abac"}, {"abacus"}}},
                  "ababac x abacus abacu ab") == "ab[removed] x [removed] [removed]u ab");
}

TEST_CASE("a variable is secret by its name") {
  const auto [name, is_secret] = GENERATE(table<const char*, bool>({
      {"PAYMENTS_API_KEY", true},
      {"GH_TOKEN_2", true},
      {"PGPASSWORD", true},
      {"MYSQL_PWD", true},
      {"SECRET_KEY_BASE", true},
      {"npm_config__authToken", true},
      {"SLACK_WEBHOOK_URL", true},
      {"SSHPASS", true},
      {"OPENAIKEY", true},
      {"API_TOKENS", true},
      {"PROXY_BYPASS", false},
      {"PWD", false},
      {"SSH_AUTH_SOCK", false},
      {"GIT_AUTHOR_NAME", false},
      {"GIT_CONFIG_KEY_0", false},
      {"KEYBOARD_LAYOUT", false},
      {"TOKENIZERS_PARALLELISM", false},
      {"OAUTH_TOKEN_URL", false},
  }));
  CAPTURE(name);
  CHECK(mask_text(masker_of({{name, "hunter2"}}), "is hunter2.") ==
        (is_secret ? "is [removed]." : "is hunter2."));
}

TEST_CASE("a value that is a plain word or a path is not taken out of ordinary text") {
  const auto masker = masker_of({{"DB_PASSWORD", "postgres"},
                                 {"USE_AUTH", "true"},
                                 {"GOOGLE_APPLICATION_CREDENTIALS", "/dev/null"},
                                 {"DATABASE_URL", "postgres://me:p4ss-w0rd@db/main"}});
  CHECK(
      mask_text(masker, "DB_PASSWORD=postgres USE_AUTH=true psql postgres >/dev/null p4ss-w0rd") ==
      "DB_PASSWORD=[removed] USE_AUTH=true psql postgres >/dev/null [removed]");
}

TEST_CASE("a secret is masked however a shell or a language prints the environment") {
  const auto masker = masker_of({{"A_KEY", R"(a$b'c"d1)"},
                                 {"B_PASSWORD", "plainword"},
                                 {"JDBC_URL", "jdbc:x://h/db?password=pw12345&ssl=1"},
                                 {"PRIMARY_KEY", "user_id"},
                                 {"MAX_TOKENS", "4096"}});
  const auto [printed, masked] = GENERATE(table<const char*, const char*>({
      {R"(A_KEY="a\$b'c\"d1")", R"(A_KEY="[removed]")"},
      {R"(A_KEY='a$b'\''c"d1')", "A_KEY='[removed]'"},
      {R"('A_KEY': 'a$b\'c"d1')", "'A_KEY': '[removed]'"},
      {R"(B_PASSWORD="plainword")", R"(B_PASSWORD="[removed]")"},
      {R"(\"B_PASSWORD\": \"plainword\")", R"(\"B_PASSWORD\": \"[removed]\")"},
      {"db?password=pw12345&ssl=1", "db?password=[removed]&ssl=1"},
      {"select user_id; MAX_TOKENS=4096", "select user_id; MAX_TOKENS=4096"},
  }));
  CHECK(mask_text(masker, printed) == masked);
}

TEST_CASE("a secret is masked however JSON escapes it, and each long line of it by itself") {
  const auto* const spelling =
      GENERATE("a\"b/é<\\1", R"(a\"b/é<\\1)", R"(a\"b\/é<\\1)", R"(a\"b/\u00e9<\\1)",
               R"(a\"b/é\u003c\\1)", R"(a\\\"b/é<\\\\1)", "second-line-0123456789");
  const auto masker = masker_of(
      {{"A_TOKEN", "a\"b/é<\\1"}, {"A_KEY", "first-line-0123456789\nsecond-line-0123456789"}});
  CHECK(mask_text(masker, fmt::format("<{}>", spelling)) == "<[removed]>");
}

TEST_CASE("a credential is masked by its shape, also after an escape or a colour") {
  const auto [prefix, size] = GENERATE(table<std::string, std::size_t>(
      {{"sk-", 48}, {"ghp_", 36}, {"AKIA", 16}, {"AIza", 35}, {"xoxb-", 40}, {"Bearer ", 30}}));
  const std::string before = GENERATE("", "key=", "\\n", "\x1b[31m");
  CHECK(mask_text(SecretMasker{}, before + prefix + random_text(size) + ".\n") ==
        before + prefix + "[removed].\n");
}

TEST_CASE("a web token, a URL's password and a private key are masked") {
  const auto line = random_text(64);
  CHECK(mask_text(SecretMasker{}, fmt::format("eyJ{0}.eyJ{0}.{0} x", line)) == "eyJ[removed] x");
  CHECK(mask_text(SecretMasker{}, "https://me:hunter22@host/") == "https://me:[removed]@host/");
  const std::string heading = "-----BEGIN RSA PRIVATE KEY-----";
  CHECK(mask_text(SecretMasker{}, fmt::format("{0}\n{1}\n{1}\nAB==\n-----END x", heading, line)) ==
        heading + "[removed]-----END x");
  CHECK(mask_text(SecretMasker{}, fmt::format(R"(["{0}\n{1}\n", "{1}"])", heading, line)) ==
        fmt::format(R"(["{}[removed]\n", "{}"])", heading, line));
}

TEST_CASE("ordinary text passes unchanged, and no finished line is held back") {
  const std::string text =
      GENERATE("use sk-learn-compatible-estimators-everywhere in ASIA\n",
               "task-0123456789abcdef0123456789abcdef01234567\n", "npm_config_offline=true\n",
               "password = read_password(); Bearer tokens expire\n",
               "postgres://user:password@localhost:5432 http://localhost:8080/a@b\n",
               "data:application/json;base64,eyJ2ZXJzaW9uIjozLCJmaWxlIjoiYS5qcyJ9\n",
               "starts_with(\"-----BEGIN PRIVATE KEY-----\")\n");
  CHECK(mask_text(SecretMasker{}, text) == text);
  CHECK(SecretMasker{}.pass(text) == text);
}

TEST_CASE("a stream that never stops looking like a credential is not held without bound") {
  SecretMasker masker;
  CHECK(masker.pass("sk-" + random_text(100'000)).starts_with("sk-[removed]"));
}

TEST_CASE("what looks like a credential is masked, and other words are not") {
  const auto [text, masked] = GENERATE(table<const char*, const char*>({
      {"Authorization: Bearer abc.def-123 sent", "Authorization: Bearer [removed] sent"},
      {"OPENAI_API_KEY=hunter22 x", "OPENAI_API_KEY=[removed] x"},
      {R"({"password": "hunter22"})", R"({"password": "[removed]"})"},
      {"bad key sk-ant-api03-AbCdEf012345", "bad key [removed]"},
      {"mlh_0123456789 or mls_0123456789", "[removed] or [removed]"},
      {"https://me:hunter22@example.com/x", "https://me:[removed]@example.com/x"},
      {"http://localhost:8080/task-list", "http://localhost:8080/task-list"},
      {"the token limit was reached", "the token limit was reached"},
  }));
  CHECK(workers::without_credentials(text) == masked);
}

TEST_CASE("what looks like a credential is what two regular expressions say") {
  const std::regex labelled{
      R"(((?:bearer|basic) +|(?:api[_-]?key|secret|token|password|passwd|credential)[\w-]*["']? *[:=] *["']?|://[^\s:/@]+:(?=[^\s@/]+@))[^\s"',;&@]{4,})",
      std::regex::icase};
  const std::regex prefixed{
      R"(\b(?:sk-|xai-|gsk_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|AIza|eyJ|ml[hst]_)[\w.-]{8,})"};
  const std::vector<std::vector<std::string>> pieces{
      {"", "", "x", " ", "-", "_", "\xc3\xa9"},
      {"Bearer",   "basic",       "APIKEY",     "api_key", "api-key", "secret", "Token",
       "password", "passwd",      "credential", "://",     "://me",   "sk-",    "SK-",
       "xai-",     "gsk_",        "ghp_",       "gho_",    "ghu_",    "ghs_",   "ghr_",
       "ghx_",     "github_pat_", "glpat-",     "xoxa-",   "xoxb-",   "xoxp-",  "AKIA",
       "AIza",     "eyJ",         "mlh_",       "mls_",    "mlt_"},
      {"", "", "", "s-2", "\"", "' ", "  "},
      {"", "", ":", "=", ": ", "=\"", "\t"},
      {"abc", "abcd", "a.b-c_d", "a.b-c_d1", "a/bcd", "a:b;cd"},
      {"", "@", "@", " ", ",", ";", "&", "'", "\n"}};
  std::minstd_rand random{Catch::rngSeed()};
  for (int count = 0; count < 2000; ++count) {
    std::string text;
    for (std::size_t place = 0; place < 2 * pieces.size(); ++place) {
      const auto& choices = pieces[place % pieces.size()];
      text += choices[random() % choices.size()];
    }
    CAPTURE(text);
    REQUIRE(workers::without_credentials(text) ==
            std::regex_replace(std::regex_replace(text, labelled, "$1[removed]"), prefixed,
                               "[removed]"));
  }
}

}  // namespace
}  // namespace meshledger::testing
