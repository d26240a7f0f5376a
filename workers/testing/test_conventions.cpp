#include "workers/testing/test_conventions.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include <boost/algorithm/string.hpp>
#include <fnmatch.h>

#include "platform/os/file.hpp"

namespace meshledger::workers {
namespace {

std::vector<std::string> pieces_of(std::string_view text, const char* separators) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, boost::is_any_of(separators));
  std::erase(pieces, "");
  return pieces;
}

/// Shell patterns, given with spaces between them. A `*` also matches a slash.
class Globs {
 public:
  explicit Globs(std::string_view list) : globs_{pieces_of(list, " ")} {}

  bool match(const std::string& text) const {
    return std::ranges::any_of(globs_, [&](const std::string& glob) {
      return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
    });
  }

 private:
  std::vector<std::string> globs_;
};

std::string last_part_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

void add_names_in(std::span<const std::string> words, NamedInCommands& named) {
  static const Globs only_inspects{
      "grep egrep fgrep rg test [[] [[][[] cat head tail wc ls echo cc c++ gcc g++ clang clang++ "
      "rustc javac"};
  static const Globs takes_targets{"make gmake just rake task npm pnpm yarn bun"};
  static const Globs precedes_program{"! if then else do while exec env time *=*"};
  while (!words.empty() && precedes_program.match(words.front())) words = words.subspan(1);
  if (words.empty() || only_inspects.match(words.front())) return;
  for (const auto& word : words)
    named.files.insert(Path{word.substr(word.find('=') + 1)}.lexically_normal().string());
  if (!takes_targets.match(words.front())) return;
  static const Globs is_no_target{"-* [0-9]* . run run-script ci install"};
  for (const auto& word : words.subspan(1)) {
    if (!is_no_target.match(word)) named.targets.insert(boost::to_lower_copy(word));
  }
}

/// Adding an item to a list often puts a comma on the line before it, which changes nothing there.
std::string bare_line(std::string_view line) {
  return boost::trim_copy_if(std::string{line}, boost::is_any_of(" \t\r,"));
}

}  // namespace

bool is_test_file(const std::string& path) {
  static const Globs folders{
      "[Tt]est [Tt]ests spec specs e2e cypress unittest unittests testsuite testdata test[-_]data "
      "__tests__ __snapshots__ __mocks__ __fixtures__ *[-_.][Tt]est *[-_.][Tt]ests *[a-z]Test "
      "*[a-z]Tests"};
  static const Globs names{
      "test test.* tests.* test[-_]* *[-_.]test.* *[-_.]tests.* *[-_.]spec.* *_unittest.* *.cy.* "
      "*.test-d.ts *?Test.* *?Tests.* *?Spec.* *[a-z]IT.java Test[A-Z]* "
      "*_SUITE.erl *.bats *.t *.feature *.snap *.golden"};
  static const Globs prose{"*.md *.rst *.adoc"};
  const auto parts = pieces_of(path, "/");
  if (parts.empty()) return false;
  return std::any_of(parts.begin(), parts.end() - 1,
                     [](const std::string& folder) { return folders.match(folder); }) ||
         (names.match(parts.back()) && !prose.match(parts.back()));
}

bool is_ci_file(const std::string& path) {
  static const Globs paths{
      ".github/workflows/* .github/actions/* .gitea/workflows/* .forgejo/workflows/* .gitlab/ci/* "
      "*.gitlab-ci.yml .circleci/* .buildkite/* .woodpecker* .teamcity/* .semaphore/* .tekton/* "
      ".builds/* .ci/* ci/* .travis.yml .drone.yml .cirrus.yml appveyor.yml .appveyor.yml "
      "azure-pipelines* .azure-pipelines* bitbucket-pipelines.yml cloudbuild.y*ml buildspec.y*ml "
      "Jenkinsfile* */Jenkinsfile CODEOWNERS */CODEOWNERS .pre-commit-config.yaml .husky/*"};
  return paths.match(path);
}

bool configures_a_runner(const std::string& path) {
  static const Globs names{
      "conftest.py pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py sitecustomize.py "
      ".coveragerc jest.config.* jest.setup.* vitest.config.* vitest.workspace.* vitest.setup.* "
      ".mocharc* ava.config.* karma.conf.* playwright.config.* cypress.config.* .taprc .nycrc* "
      ".c8rc* .npmrc .rspec phpunit.xml* CTestCustom.cmake *.runsettings nextest.toml GNUmakefile "
      "eslint.config.* .eslintrc* .eslintignore xo.config.* .xo-config* ruff.toml .ruff.toml "
      ".flake8 .golangci.* clippy.toml .clippy.toml .clang-tidy .rubocop.yml"};
  static const Globs paths{".cargo/config* */.cargo/config*"};
  return names.match(last_part_of(path)) || paths.match(path);
}

bool is_build_file(const std::string& path) {
  static const Globs names{
      "package.json deno.json* vite.config.* [Mm]akefile Makefile.am *.mk [Jj]ustfile "
      "Taskfile.y*ml "
      "CMakeLists.txt CMakePresets.json *.cmake meson.build BUILD BUILD.bazel Cargo.toml "
      "pyproject.toml setup.cfg setup.py pom.xml build.gradle* build.sbt *.csproj *.sln Rakefile "
      "composer.json mix.exs Package.swift build.zig"};
  return names.match(last_part_of(path));
}

bool may_hold_tests(const std::string& path) {
  return path.ends_with(".rs") || path.ends_with(".zig");
}

NamedInCommands NamedInCommands::of(const settings::Project& project) {
  auto commands = project.tests;
  if (project.setup) commands.push_back(*project.setup);
  NamedInCommands named;
  for (const auto& command : commands) {
    for (const auto& simple : pieces_of(command.run, ";&|\n"))
      add_names_in(pieces_of(simple, " \t\"'<"), named);
  }
  return named;
}

void PatchOfFile::add(std::string_view line) {
  if (line.starts_with("@@")) {
    is_in_hunk_ = true;
    // After the second pair, git repeats the last line before the hunk that begins with a letter.
    heading_ = line.substr(std::min(line.find("@@", 2), line.size()));
    return;
  }
  if (!is_in_hunk_ || line.empty()) return;
  const auto bare = bare_line(line.substr(1));
  if (line.front() == '+') {
    static const Globs switches{
        "#[[]ignore* #[[]should_panic* *DISABLED* *WILL_FAIL* *SKIP_RETURN_CODE* *--deselect* "
        "*--ignore[!-]* addopts* testpaths* norecursedirs* *testPathIgnorePatterns* *testMatch* "
        "*skipTests* test?=?false doctest?=?false autotests?=?false harness?=?false"};
    turns_a_test_off_ = turns_a_test_off_ || switches.match(bare);
    added_.insert(bare);
    return;
  }
  pass(line.substr(1));
  if (line.front() == '-' && !bare.empty() && concerns_tests(bare)) removed_.insert(bare);
}

bool PatchOfFile::touches_tests() const {
  return turns_a_test_off_ || !std::ranges::includes(added_, removed_);
}

bool PatchOfFile::mentions_tests(std::string_view text) const {
  const auto lower = boost::erase_all_copy(boost::to_lower_copy(std::string{text}), "latest");
  const auto is_there = [&](std::string_view word) { return boost::contains(lower, word); };
  return is_there("test") || is_there("jest") || is_there("mocha") ||
         std::ranges::any_of(named_->targets, is_there);
}

bool PatchOfFile::concerns_tests(const std::string& line) const {
  if (!is_source_) return mentions_tests(heading_) || mentions_tests(line);
  static const Globs headings{"*mod?test*{* *mod?*_test*{* test?[\"{]* @@?test?[\"{]*"};
  static const Globs lines{"#[[]*test* #![[]*test* *assert_eq!* *assert_ne!* //[/!]*assert*"};
  return headings.match(heading_) || lines.match(line);
}

void PatchOfFile::pass(std::string_view old_line) {
  const bool opens_a_table = old_line.starts_with('[');
  const bool is_outermost =
      !old_line.empty() && std::isalpha(static_cast<unsigned char>(old_line.front())) != 0;
  // The keys of a TOML table are not indented, and belong to it all the same.
  if (opens_a_table || (is_outermost && !heading_.starts_with('['))) heading_ = old_line;
}

}  // namespace meshledger::workers
