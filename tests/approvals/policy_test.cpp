#include "approvals/policy/policy.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using approvals::ApprovalPolicy;

std::string entry(const std::string& name, char digit) {
  return fmt::format("  - name: {}\n    key: {}\n", name, std::string(64, digit));
}

std::string two_approvers() { return "approvers:\n" + entry("a", '1') + entry("b", 'F'); }

std::string with_rule(const std::string& fields) {
  return fmt::format("{}paths:\n  - {{{}}}\n", two_approvers(), fields);
}

constexpr std::string_view ten_choices = "{0,1,2,3,4,5,6,7,8,9}";

TEST_CASE("a policy reads the same however it was saved") {
  const auto clean = two_approvers() + "needed: 2\nrequired: [b]\nallow_rebase_and_squash: true\n";
  for (const auto& text :
       {clean, "\xEF\xBB\xBF" + boost::replace_all_copy(clean, "\n", " \r\n\r\n"),
        "# Who approves\n---\n" + clean + "---\n", boost::replace_all_copy(clean, "[b]", "b"),
        boost::replace_all_copy(clean, "true", "yes")}) {
    CAPTURE(text);
    const auto policy = ApprovalPolicy::parse(text);
    CHECK(policy.approvers == ApprovalPolicy::parse(clean).approvers);
    CHECK(policy.needed == 2);
    CHECK(policy.required == std::set{AgentId{"b"}});
    CHECK(policy.allows_rebase_and_squash);
  }
}

TEST_CASE("a policy with tests or reviews needs people only if it lists some") {
  const auto checks = ApprovalPolicy::parse("tests: [unit, lint]\nagent_reviews: 2");
  CHECK(checks.tests == std::vector<std::string>{"unit", "lint"});
  CHECK(checks.agent_reviews == 2);
  CHECK_FALSE(checks.needs_council());
  CHECK(ApprovalPolicy::parse(two_approvers() + "tests: unit").needed == 1);
  CHECK_FALSE(ApprovalPolicy::parse(two_approvers() + "tests: unit\nneeded: 0").needs_council());
  const auto with_a_bot = "agent_reviews: 1\nmachines:\n" + entry("m", '2');
  CHECK_FALSE(ApprovalPolicy::parse(with_a_bot).needs_council());
  CHECK(ApprovalPolicy::parse(with_a_bot + "required: m").needs_council());
}

TEST_CASE("an entry gives back its name, whatever YAML would make of that") {
  const ApproverEnrolled approver{.name = AgentId{GENERATE("null", "a: b # c", "\"审\" \\", "[1]")},
                                  .key = PublicKey::random()};
  CHECK(ApprovalPolicy::parse("approvers:\n" + ApprovalPolicy::entry_for(approver)).approvers ==
        std::vector{approver});
}

TEST_CASE("a policy that is wrong is refused with its line and cause") {
  const auto [text, cause] = GENERATE(table<std::string, const char*>({
      {"# nothing\n", "the file is empty"},
      {"fatal: not a git repository", "'fatal' is not a known key"},
      {"just words", "this should be a YAML mapping"},
      {"approvers: [", "this is not YAML"},
      {"approvers:\n\t- name: a", "not tabs"},
      {"needed:\u00A01\napprovers: []", "no-break spaces"},
      {"needed: 1\rapprovers: []", "carriage returns"},
      {"```yaml\nneeded: 1\n```", "code fence"},
      {std::string(100'000, '['), "nested more than"},
      {",", "stray text"},
      {"{approvers: []},", "stray text"},
      {"approvers: []", "at least one"},
      {"needed: 1", "at least one"},
      {"approvers:\n  - name: a\n", "line 2: an approver needs"},
      {"approvers:\n" + entry("a", 'x'), "line 3: 'key' should be"},
      {two_approvers() + entry("c", '1'), "line 7: this key is listed twice"},
      {two_approvers() + entry("b", '2') + "needed: 3", "from 1 to the number of approvers, 2"},
      {two_approvers() + "machines:\n" + entry("m", '2') + "needed: 3", "machines do not count"},
      {two_approvers() + "machines:\n" + entry("m", '1'), "line 8: this key is listed twice"},
      {two_approvers() + "machines:\n" + entry("a", '2'), "as a person and as a machine"},
      {two_approvers() + "machines: m", "'machines' should list"},
      {"machines:\n" + entry("m", '2'), "at least one"},
      {two_approvers() + "needed: 0", "'needed' should be"},
      {"tests: []\nagent_reviews: 0", "at least one"},
      {"tests: [unit]\nneeded: 1", "from 0 to the number of approvers, 0"},
      {"tests: [unit, unit]", "names 'unit' twice"},
      {"tests:\n  unit: npm test", "line 2: 'tests' should list names"},
      {"agent_reviews: -1", "'agent_reviews' should be"},
      {"agent_reviews: 9", "from 0 to 8"},
      {two_approvers() + "needed: 1.5", "'needed' should be"},
      {two_approvers() + "needed:", "'needed' has no value"},
      {two_approvers() + "needed: 2\nneeded: 1", "line 7: 'needed' is given twice"},
      {two_approvers() + "required: [c]", "'required' names 'c'"},
      {two_approvers() + "required: {a: b}", "'required' names"},
      {two_approvers() + "allow_rebase_and_squash: maybe", "true or false"},
      {two_approvers() + "ledger_key: x", "not a ledger's public key"},
      {two_approvers() + "---\nneeded: 2", "a second document"},
      {two_approvers() + "needed: 0\npaths: []", "the policy asks for nothing"},
      {two_approvers() + "paths: auth/**", "line 6: this should be a YAML mapping"},
      {two_approvers() + "paths:\n  auth/**: {needed: 2}", "use one of match, needed"},
      {with_rule("needed: 2"), "line 7: a rule needs a 'match'"},
      {with_rule("match: [], needed: 2"), "a rule needs a 'match'"},
      {with_rule("match: a"), "this rule asks for nothing"},
      {with_rule("match: a, needed: 0"), "a rule can only ask for more"},
      {with_rule("match: a, needed: 3"), "from 1 to the number of approvers, 2"},
      {with_rule("match: a, required: [c]"), "'required' names 'c'"},
      {with_rule("match: a, presence: true"),
       "for 1 of the approvers, but the policy lists one for 0"},
      {with_rule("match: a, presence: true") + "needed: 0", "this rule asks for nothing"},
      {with_rule("match: a, presence: false") + "presence: true", "cannot waive 'presence'"},
      {with_rule("match: a, owners: [a]"), "'owners' is not a known key"},
      {with_rule("match: *.sql, needed: 2"), "put quotes around"},
      {with_rule("match: {a: b}, needed: 2"), "'match' should be a pattern"},
      {with_rule("match: '!docs', needed: 2"), "line 7: the pattern '!docs' makes an exception"},
      {with_rule(R"(match: 'src\auth', needed: 2)"), "has a backslash"},
      {with_rule("match: '/auth/ @lead', needed: 2"), "names an owner"},
      {with_rule("match: ../auth, needed: 2"), "can match no file"},
      {with_rule("match: 'a//b', needed: 2"), "can match no file"},
      {with_rule(fmt::format("match: '{}', needed: 2", std::string(17, '?'))), "at most 16"},
      {with_rule(fmt::format("match: '{0}{0}{0}{0}', needed: 2", ten_choices)), "more than 1000"},
      {with_rule(fmt::format("match: [a, '{0}{0}{0}'], needed: 2", ten_choices)), "more than 1000"},
  }));
  CHECK_THROWS_WITH(ApprovalPolicy::parse(text), mentions(cause));
}

}  // namespace
}  // namespace meshledger::testing
