#include "approvals/policy/policy.hpp"
#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

approvals::ApprovalPolicy demands_on(const std::vector<std::string>& files) {
  const auto policy = approvals::ApprovalPolicy::parse(
      fmt::format("approvers: [{{name: a, key: {}}}, {{name: b, key: {}}}]\n"
                  "tests: [unit]\n"
                  "paths:\n"
                  "  - {{match: auth/**, needed: 2, required: a, tests: [e2e, unit]}}\n"
                  "  - {{match: ['*.sql', /db/], needed: 1, required: b, agent_reviews: 1}}\n",
                  std::string(64, '1'), std::string(64, '2')));
  return policy.for_files(files);
}

TEST_CASE("a path's pattern covers what it would in CODEOWNERS") {
  const auto [pattern, file, is_covered] = GENERATE(table<std::string, std::string, bool>({
      {"auth/**", "auth/login.js", true},
      {"auth/**", "auth/deep/.hidden", true},
      {"auth/**", "auth", true},
      {"auth/**", "author/login.js", false},
      {"auth/**", "src/auth/login.js", false},
      {"auth/**", "Auth/login.js", false},
      {"auth/", "src/auth/login.js", true},
      {"auth", "src/auth/login.js", true},
      {"auth", "src/oauth/login.js", false},
      {"/auth/", "auth/login.js", true},
      {"/auth", "src/auth/login.js", false},
      {"./auth", "auth/login.js", true},
      {"./auth", "src/auth/login.js", false},
      {"src/auth", "src/auth/login.js", true},
      {"src/auth", "lib/src/auth/login.js", false},
      {"**/auth/**", "auth/login.js", true},
      {"**/auth/**", "a/b/auth/login.js", true},
      {"src/**/key.c", "src/key.c", true},
      {"src/**/key.c", "src/a/b/key.c", true},
      {"src/*.c", "src/a/key.c", false},
      {"*.sql", "up.sql", true},
      {"*.sql", "db/2027/up.sql", true},
      {"*.sql", "up.sql.txt", false},
      {"*.sql", "up\xc3.sql", true},
      {"*.sql", "two\nlines.sql", true},
      {"*.{c,h}", "src/key.h", true},
      {"{auth,billing}/**", "billing/tax.js", true},
      {"*.[ch]", "key.c", true},
      {"app/[id]/**", "app/[id]/page.tsx", true},
      {"my docs/", "my docs/a", true},
      {"clés/?", "clés/é", true},
      {"auth/login.js", "auth/*", false},
      {"*", "a/b", true},
      {"**", "a/b", true},
      {"/", "a/b", true},
      {"/**", "a/b", true},
  }));
  CAPTURE(pattern, file);
  CHECK(approvals::PathPattern{pattern}.first_among(std::vector{file}).has_value() == is_covered);
}

TEST_CASE("a change that no rule matches needs only the usual") {
  const auto demands = demands_on({"README.md"});
  CHECK(demands.needed == 1);
  CHECK(demands.required.empty());
  CHECK(demands.matches.empty());
}

TEST_CASE("every rule that matches applies, and all of them to an edit of the policy") {
  using Files = std::vector<std::string>;
  const auto demands = demands_on(GENERATE(Files{"auth/up.sql"}, Files{"db/a", "b", "auth/c"},
                                           Files{".meshledger/policy.yaml"}));
  CHECK(demands.needed == 2);
  CHECK(demands.required == std::set{AgentId{"a"}, AgentId{"b"}});
  CHECK(demands.tests == Files{"unit", "e2e"});
  CHECK(demands.agent_reviews == 1);
  CHECK(demands.matches.size() == 2);
}

}  // namespace
}  // namespace meshledger::testing
