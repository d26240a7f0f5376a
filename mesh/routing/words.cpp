#include "mesh/routing/words.hpp"

#include <algorithm>
#include <set>

#include "platform/formats/unicode.hpp"
#include "schema/rule_limits.hpp"

namespace meshledger::mesh {
namespace {

std::vector<ThesaurusEntry> families() {
  return {
      {.word = "frontend", .synonyms = {"ui", "ux", "web", "client", "browser", "spa"}},
      {.word = "backend", .synonyms = {"api", "server", "server-side", "service"}},
      {.word = "database",
       .synonyms = {"db", "sql", "postgres", "postgresql", "mysql", "mongo", "mongodb", "redis",
                    "sqlite"}},
      {.word = "auth",
       .synonyms = {"authentication", "authorization", "login", "oauth", "jwt", "session", "sso"}},
      {.word = "testing",
       .synonyms = {"test", "qa", "jest", "vitest", "mocha", "unit-test", "e2e"}},
      {.word = "devops",
       .synonyms = {"deploy", "ci", "cd", "docker", "k8s", "kubernetes", "infra",
                    "infrastructure"}},
      {.word = "mobile",
       .synonyms = {"ios", "android", "react-native", "flutter", "swift", "kotlin"}},
      {.word = "data",
       .synonyms = {"etl", "analytics", "ml", "ai", "bigquery", "spark", "warehouse"}},
      {.word = "security",
       .synonyms = {"secure", "vulnerability", "encryption", "owasp", "xss", "csrf"}},
      {.word = "api", .synonyms = {"rest", "graphql", "grpc", "endpoint", "route"}},
      {.word = "python", .synonyms = {"py", "django", "flask", "fastapi"}},
      {.word = "javascript", .synonyms = {"js", "node", "nodejs", "es6"}},
      {.word = "typescript", .synonyms = {"ts", "types"}},
      {.word = "rust", .synonyms = {"rust-lang", "cargo"}},
      {.word = "go", .synonyms = {"golang"}},
      {.word = "aws", .synonyms = {"amazon", "s3", "lambda", "ec2"}},
      {.word = "gcp", .synonyms = {"google-cloud", "cloud-run"}},
      {.word = "azure", .synonyms = {"microsoft-azure"}},
      {.word = "react", .synonyms = {"reactjs", "react.js", "jsx"}},
      {.word = "vue", .synonyms = {"vuejs", "vue.js"}},
      {.word = "svelte", .synonyms = {"sveltekit"}},
      {.word = "css", .synonyms = {"styles", "styling", "tailwind"}},
      {.word = "html", .synonyms = {"markup", "dom"}},
      {.word = "ci", .synonyms = {"continuous-integration"}},
      {.word = "cd", .synonyms = {"continuous-deployment"}},
      {.word = "performance", .synonyms = {"perf", "optimization", "speed", "latency"}},
      {.word = "refactor", .synonyms = {"cleanup", "rewrite", "modernize"}},
      {.word = "documentation", .synonyms = {"docs", "readme", "comments"}},
      {.word = "monitoring", .synonyms = {"observability", "logs", "metrics", "tracing", "otel"}},
  };
}

std::vector<ThesaurusEntry> with_members(const std::vector<ThesaurusEntry>& heads) {
  auto entries = heads;
  for (const auto& [head, members] : heads) {
    for (const auto member : members) {
      if (std::ranges::count(heads, member, &ThesaurusEntry::word) > 0) continue;
      entries.push_back({.word = member, .synonyms = members});
      std::ranges::replace(entries.back().synonyms, member, head);
    }
  }
  return entries;
}

bool is_stop_word(std::string_view word) {
  constexpr std::string_view stop_words =
      " across and are been between but can could did does expert focused focuses for from had has"
      " have includes including into may might must not provides providing shall should specialist"
      " specializing than that the their then this via when while who will with would you your ";
  return stop_words.find(' ' + std::string{word} + ' ') != std::string_view::npos;
}

}  // namespace

const std::vector<ThesaurusEntry>& thesaurus() {
  static const auto entries = with_members(families());
  return entries;
}

std::vector<std::string> keywords_of(std::string_view description) {
  const auto text = folded(description);
  std::set<std::string_view> words;
  for_each_word(text, [&](std::string_view word) {
    if (utf16_length(word) >= 2) words.insert(word);
  });
  auto keywords = words;
  for (const auto& [word, synonyms] : thesaurus()) {
    if (words.contains(word)) keywords.insert(synonyms.begin(), synonyms.end());
  }
  return {keywords.begin(), keywords.end()};
}

std::vector<std::string> skills_in(std::string_view description) {
  constexpr std::size_t most = 15;
  auto text = folded(description);
  std::ranges::replace(text, ':', ' ');
  std::vector<std::string> skills;
  for_each_word(text, [&](std::string_view word) {
    if (skills.size() < most && utf16_length(word) >= 3 && !is_stop_word(word))
      skills.push_back(start_of(word, limits::role_bytes));
  });
  return skills;
}

}  // namespace meshledger::mesh
