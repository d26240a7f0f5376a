#pragma once

#include <set>
#include <string>
#include <string_view>

#include "settings/project.hpp"

/// Where the common ecosystems keep their tests, and what decides how those run. Paths are from the
/// repository's top.
namespace meshledger::workers {

/// A test, or data that only tests use.
bool is_test_file(const std::string& path);
bool is_ci_file(const std::string& path);
/// A file that a test runner or a linter obeys merely because it is there.
bool configures_a_runner(const std::string& path);
/// It says how to run the tests, among much else.
bool is_build_file(const std::string& path);
/// A source in a language that keeps tests beside the code.
bool may_hold_tests(const std::string& path);

/// What a project's setup and tests name on their command lines.
struct NamedInCommands {
  /// Words that may be paths. A file that is only searched or compiled is what is being tested, and
  /// is left out.
  std::set<std::string> files{};
  /// As `lint` in `npm run lint` or `make lint`.
  std::set<std::string> targets{};

  static NamedInCommands of(const settings::Project& project);
};

/// Reads the patch of one build file or source, line by line.
class PatchOfFile {
 public:
  /// `named` must outlive this.
  PatchOfFile(const std::string& path, const NamedInCommands& named)
      : named_{&named}, is_source_{may_hold_tests(path)} {}

  void add(std::string_view line);
  /// Whether it removes a line that concerns tests, or adds one that turns a test off.
  bool touches_tests() const;

 private:
  bool mentions_tests(std::string_view text) const;
  bool concerns_tests(const std::string& line) const;
  void pass(std::string_view old_line);

  const NamedInCommands* named_;
  bool is_source_;
  bool is_in_hunk_ = false;
  /// The line that opens the rule, table or module that the patch has reached.
  std::string heading_;
  std::multiset<std::string> removed_;
  std::multiset<std::string> added_;
  bool turns_a_test_off_ = false;
};

}  // namespace meshledger::workers
