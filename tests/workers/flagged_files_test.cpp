#include "workers/testing/flagged_files.hpp"

#include <map>

#include "tests/support/catch.hpp"

namespace meshledger::testing {
namespace {

using FileContents = std::map<std::string, std::string>;

/// The flagged files of a change from `before` to `after`, as "edited test a.py" and the like.
std::vector<std::string> flagged_in(const FileContents& before, const FileContents& after,
                                    const std::string& project = "tests: {unit: npm test}") {
  const TemporaryFolder folder;
  const auto environment = Environment::of_this_process();
  const git::Git git{folder.path(), environment, run_to_end};
  git({"init", "--quiet"});
  const auto commit = [&](const FileContents& files) {
    git({"rm", "-rfq", "--ignore-unmatch", "."});
    for (const auto& [path, content] : files) {
      create_directories((folder.path() / path).parent_path());
      write_file(folder.path() / path, content);
    }
    git({"add", "--all", "--force"});
    return git({"-c", "user.name=t", "-c", "user.email=t@example.com", "commit-tree", "-m", "m",
                "--no-gpg-sign", git({"write-tree"})});
  };
  const auto base = commit(before);
  const auto tip = commit(after);
  constexpr std::array edits{"added", "edited", "deleted"};
  constexpr std::array kinds{"test", "setup", "ci", "project"};
  std::vector<std::string> lines;
  for (const auto& [path, kind, edit] :
       workers::flagged_files(git::Commits{folder.path(), environment}, base, tip,
                              settings::Project::parse(project))) {
    lines.push_back(fmt::format("{} {} {}", edits.at(static_cast<std::size_t>(edit)),
                                kinds.at(static_cast<std::size_t>(kind)), path));
  }
  return lines;
}

FileContents all_with(const std::vector<std::string>& paths, const std::string& content) {
  FileContents files;
  for (const auto& path : paths) files[path] = content;
  return files;
}

TEST_CASE("an existing test is flagged in every ecosystem, and a new one or other code is not") {
  const std::vector<std::string> tests{"App.Tests/A.cs", "a.test.mjs", "lib/__snapshots__/a",
                                       "pkg/a_test.go",  "spec/a.rb",  "src/ATest.java",
                                       "src/a.spec.ts",  "test.js",    "test_é.py",
                                       "tests/data/a"};
  const std::vector<std::string> others{"latest.js", "src/contest.py", "docs/test.md", "a.spec",
                                        "attestation/a.go"};
  std::vector<std::string> expected;
  expected.reserve(tests.size());
  for (const auto& path : tests) expected.push_back("edited test " + path);
  CHECK(flagged_in(all_with(tests, "1"), all_with(tests, "2")) == expected);
  CHECK(flagged_in({}, all_with(tests, "1")).empty());
  CHECK(flagged_in(all_with(others, "1"), all_with(others, "2")).empty());
  CHECK(flagged_in({{"a.test.js", "same"}}, {{"a.off.js", "same"}}) ==
        std::vector<std::string>{"deleted test a.test.js"});
}

TEST_CASE("CI, meshledger's own files and a runner's settings are flagged even when new") {
  CHECK(
      flagged_in({}, all_with({".github/workflows/a.yml", ".meshledger/a", "a/conftest.py"}, "")) ==
      std::vector<std::string>{"added ci .github/workflows/a.yml", "added project .meshledger/a",
                               "added setup a/conftest.py"});
}

TEST_CASE("a file that a command runs is flagged, and one that it only searches is not") {
  const std::vector<std::string> paths{"prepare", "value", "verify.sh"};
  CHECK(flagged_in(all_with(paths, "1"), all_with(paths, "2"),
                   "setup: ./prepare\ntests: {unit: A=1 sh 'verify.sh' && grep -q 2 value}") ==
        std::vector<std::string>{"edited setup prepare", "edited setup verify.sh"});
}

TEST_CASE("a build file or a Rust source is flagged only for lines that concern tests") {
  const std::string rust = "fn f() { 1 }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn a() {\n";
  const FileContents before{{"CMakeLists.txt", "project(a)\nadd_test(NAME a\n  COMMAND a)\n"},
                            {"Makefile", "all:\n\tcc a.c\nverify:\n\t./a\n"},
                            {"package.json", "{\n\"version\": \"1\",\n\"test\": \"ava\"\n}\n"},
                            {"pyproject.toml", "[project]\nname = 1\n[tool.pytest]\nstrict = 1\n"},
                            {"é.rs", rust + "    check(f());\n  }\n}\n"}};
  const std::string project = "tests: {unit: make verify}";
  const FileContents harmless{
      {"CMakeLists.txt", "project(b)\nadd_test(NAME a\n  COMMAND a)\nadd_test(b b)\n"},
      {"Makefile", "all:\n\tcc -O2 a.c\nverify:\n\t./a\n"},
      {"package.json", "{\n\"version\": \"2\",\n\"test\": \"ava\",\n\"b\": \"latest\"\n}\n"},
      {"pyproject.toml", "[project]\nname = 2\n[tool.pytest]\nstrict = 1\n"},
      {"é.rs", "fn f() { 2 }" + rust.substr(rust.find('\n')) + "    check(f());\n  }\n}\n"}};
  CHECK(flagged_in(before, harmless, project).empty());

  const FileContents weakened{{"CMakeLists.txt", "project(a)\nadd_test(NAME a\n  COMMAND true)\n"},
                              {"Makefile", "all:\n\tcc a.c\nverify:\n\t-./a\n"},
                              {"package.json", "{\n\"version\": \"1\",\n\"test\": \"true\"\n}\n"},
                              {"pyproject.toml", "[project]\nname = 1\n[tool.pytest]\n"},
                              {"é.rs", rust + "  }\n}\n"}};
  CHECK(flagged_in(before, weakened, project).size() == before.size());
  CHECK(
      flagged_in({{"a.rs", "#[test]\nfn a() {}\n"}}, {{"a.rs", "#[test]\n#[ignore]\nfn a() {}\n"}})
          .size() == 1);
}

}  // namespace
}  // namespace meshledger::testing
