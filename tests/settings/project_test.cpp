#include "settings/project.hpp"

#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

constexpr const char* whole_project_file = R"(target: release/2
setup: npm ci
tests:
  unit: |
    npm run build
    npm test
  lint: {run: npx xo, timeout: 1h30m, network: true, retries: 2, env: [XO_CACHE]}
env: API_URL
read: [~/data, /opt/models]
max_revisions: 0
strategy: rebase
sign_off: true
)";

std::string mistake_in_project(const std::string& yaml) {
  try {
    settings::Project::parse(yaml);
    return "none";
  } catch (const std::invalid_argument& fault) {
    return fault.what();
  }
}

Digest first_test_digest(const std::string& yaml) {
  const auto project = settings::Project::parse(yaml);
  return project.digest_of(project.tests.at(0));
}

TEST_CASE("a project's file gives each of its settings") {
  const auto project = settings::Project::parse(whole_project_file);
  CHECK(project.target == "release/2");
  CHECK((project.setup && project.setup->run == "npm ci" && project.setup->has_network));
  REQUIRE(project.tests.size() == 2);
  const auto& unit = project.tests[0];
  CHECK(unit.name == "unit");
  CHECK(unit.run == "npm run build\nnpm test");
  CHECK(unit.timeout == limits::usual_test_timeout);
  CHECK_FALSE(unit.has_network);
  const auto& lint = project.tests[1];
  CHECK(lint.timeout == std::chrono::minutes{90});
  CHECK(lint.has_network);
  CHECK(lint.retries == 2);
  CHECK(lint.env == std::vector<std::string>{"XO_CACHE"});
  CHECK(project.env == std::vector<std::string>{"API_URL"});
  CHECK(project.read == std::vector<std::string>{"~/data", "/opt/models"});
  CHECK(project.max_revisions == 0);
  CHECK(project.strategy == settings::Strategy::rebase);
  CHECK(project.signs_off);
  CHECK(settings::Project::parse("# Nothing yet\n").tests.empty());
}

TEST_CASE("a project's file reads the same however it was saved") {
  const std::string clean = whole_project_file;
  const auto windows = boost::replace_all_copy(clean, "\n", "\r\n");
  std::string utf16 = "\xff\xfe";
  for (const char byte : windows) utf16 += {byte, '\0'};
  for (const auto& text : {"\xEF\xBB\xBF" + windows, utf16, "# Ours\n---\n" + clean + "---\n",
                           boost::replace_all_copy(clean, "npm ci", "\"npm ci\"  # Quick")}) {
    CAPTURE(text);
    CHECK(first_test_digest(text) == first_test_digest(clean));
  }
  CHECK(first_test_digest("tests: {a: true}") == first_test_digest("tests: {a: {run: 'true'}}"));
}

TEST_CASE("a mistake in a project's file is named with its line") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"test: make", "line 2: 'test' is not a known key"},
      {"target: other", "line 2: 'target' is given twice"},
      {"tests:", "line 2: 'tests' has no value"},
      {"tests: make", "line 2: 'tests' should be a mapping"},
      {"tests:\n  a: x\n  a: y", "line 4: 'a' is given twice"},
      {"tests:\n  a:\n  b: y", "line 3: 'a' has no value"},
      {"tests:\n\ta: x", "line 3: this is not YAML"},
      {"tests:\n  setup: x", "line 3: a test needs a short name"},
      {"tests:\n  \"a\\e\": x", "line 3: a test needs a short name"},
      {"tests:\n  a: ' '", "line 3: 'a' should be a shell command"},
      {"tests:\n  a: [ -f x ]", "line 3: 'a' should be a shell command; put it in quotes"},
      {"tests:\n  a: ! grep TODO x", "line 3: 'a' should be a shell command; put it in quotes"},
      {"tests:\n  a: {timeout: 5m}", "line 3: 'a' needs 'run'"},
      {"setup:\n  run: x\n  retry: 1", "line 4: 'retry' is not a known key"},
      {"setup: {run: x, timeout: 30}", "line 2: 'timeout' should be a time such as 90s"},
      {"setup: {run: x, timeout: 0s}", "line 2: 'timeout' should be"},
      {"setup: {run: x, timeout: 25h}", "line 2: 'timeout' should be"},
      {"setup: {run: x, retries: -1}", "line 2: 'retries' should be a number from 0 to 10"},
      {"setup: {run: x, network: maybe}", "line 2: 'network' should be true or false"},
      {"env:\n  - A\n  - B=1", "line 4: 'env' should be a list of variables' names"},
      {"env: {A: 1}", "line 2: 'env' should be a list of variables' names"},
      {"env: [MESHLEDGER_TOKEN]", "line 2: MESHLEDGER_TOKEN is meshledger's own secret"},
      {"read: [../data]", "line 2: 'read' should be a list of paths"},
      {"read: /", "line 2: 'read' should be a list of paths"},
      {"max_revisions: 21", "line 2: 'max_revisions' should be a number from 0 to 20"},
      {"strategy: fast", "line 2: 'strategy' should be squash, rebase or merge"}};
  for (const auto& [text, complaint] : mistakes)
    CHECK(mistake_in_project("target: main\n" + text).substr(0, complaint.size()) == complaint);
  CHECK(mistake_in_project("target: main~1").starts_with("line 1: 'target' should be the name"));
}

TEST_CASE("a project's file is limited in its size and in its tests") {
  std::string yaml = "tests:\n";
  for (std::size_t test = 0; test < limits::tests_per_project; ++test)
    yaml += fmt::format("  t{}: make\n", test);
  CHECK(mistake_in_project(yaml) == "none");
  CHECK(mistake_in_project(yaml + "  last: make") ==
        "line 52: a project may have at most 50 tests");
  CHECK(mistake_in_project(std::string(limits::project_file_bytes + 1, '#')) ==
        "it is larger than 64 KiB");
}

TEST_CASE("a command's digest covers all that its outcome depends on") {
  std::set<std::string> digests;
  for (const auto* yaml :
       {"tests: {a: x}", "tests: {a: y}", "tests: {a: {run: x, network: true}}",
        "tests: {a: {run: x, retries: 1}}", "tests: {a: {run: x, timeout: 1s}}",
        "tests: {a: {run: x, env: A}}", "{tests: {a: x}, env: A}", "{tests: {a: x}, read: /a}",
        "{tests: {a: x}, setup: x}", "{tests: {a: x}, setup: y}"})
    CHECK(digests.insert(first_test_digest(yaml).hex()).second);
  CHECK(first_test_digest("{tests: {a: x, b: y}, max_revisions: 5}") ==
        first_test_digest("tests: {a: x}"));
}

}  // namespace
}  // namespace meshledger::testing
