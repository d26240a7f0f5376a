#include "mesh/routing/words.hpp"

#include <algorithm>
#include <set>

#include "schema/limits.hpp"
#include "schema/unicode.hpp"

namespace meshledger::mesh {
namespace {

std::vector<ThesaurusEntry> families() {
  return {
      {"frontend", {"ui", "ux", "web", "client", "browser", "spa"}},
      {"backend", {"api", "server", "server-side", "service"}},
      {"database",
       {"db", "sql", "postgres", "postgresql", "mysql", "mongo", "mongodb", "redis", "sqlite"}},
      {"auth", {"authentication", "authorization", "login", "oauth", "jwt", "session", "sso"}},
      {"testing", {"test", "qa", "jest", "vitest", "mocha", "unit-test", "e2e"}},
      {"devops", {"deploy", "ci", "cd", "docker", "k8s", "kubernetes", "infra", "infrastructure"}},
      {"mobile", {"ios", "android", "react-native", "flutter", "swift", "kotlin"}},
      {"data", {"etl", "analytics", "ml", "ai", "bigquery", "spark", "warehouse"}},
      {"security", {"secure", "vulnerability", "encryption", "owasp", "xss", "csrf"}},
      {"api", {"rest", "graphql", "grpc", "endpoint", "route"}},
      {"python", {"py", "django", "flask", "fastapi"}},
      {"javascript", {"js", "node", "nodejs", "es6"}},
      {"typescript", {"ts", "types"}},
      {"rust", {"rust-lang", "cargo"}},
      {"go", {"golang"}},
      {"aws", {"amazon", "s3", "lambda", "ec2"}},
      {"gcp", {"google-cloud", "cloud-run"}},
      {"azure", {"microsoft-azure"}},
      {"react", {"reactjs", "react.js", "jsx"}},
      {"vue", {"vuejs", "vue.js"}},
      {"svelte", {"sveltekit"}},
      {"css", {"styles", "styling", "tailwind"}},
      {"html", {"markup", "dom"}},
      {"ci", {"continuous-integration"}},
      {"cd", {"continuous-deployment"}},
      {"performance", {"perf", "optimization", "speed", "latency"}},
      {"refactor", {"cleanup", "rewrite", "modernize"}},
      {"documentation", {"docs", "readme", "comments"}},
      {"monitoring", {"observability", "logs", "metrics", "tracing", "otel"}},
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
