#pragma once

#include <fmt/format.h>

#include "platform/git/git.hpp"
#include "settings/project.hpp"

namespace meshledger {

/// A user's home folder, and a repository of so many files whose one test does nothing.
class SampleProject {
 public:
  explicit SampleProject(std::int64_t files) {
    constexpr std::int64_t folders = 50;
    write_file(home_.path() / ".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    add(settings::Project::path, "tests: {unit: 'true'}");
    for (std::int64_t file = 1; file < files; ++file) {
      add(fmt::format("src/{}/{}.txt", file % folders, file),
          fmt::format("{}\n{}\n", file, std::string(2 * limits::kibibyte, 'x')));
    }
    git({"init", "--initial-branch=main"});
    commit();
    // The first run makes the ledger and its key.
    run({"test"});
  }

  void add(const Path& name, const std::string& content) const {
    create_directories((top_ / name).parent_path());
    write_file(top_ / name, content);
  }

  void commit() const {
    git({"add", "--all"});
    git({"commit", "--message=change"});
  }

  std::string git(const git::Git::Words& arguments) const {
    return git::Git{top_, environment_, run_to_end}(arguments);
  }

  /// Runs the program there, and returns what it prints. Throws if it fails.
  std::string run(std::vector<std::string> arguments, std::string_view its_input = {}) const {
    const auto input = memory_file(its_input);
    const auto output = memory_file();
    const int status =
        run_to_end({.program = MESHLEDGER_PROGRAM,
                    .arguments = std::move(arguments),
                    .environment = environment_,
                    .directory = top_,
                    .descriptors = {input.number(), output.number(), output.number()}});
    if (status != 0) throw std::runtime_error{content_of(output)};
    return content_of(output);
  }

 private:
  TemporaryFolder home_;
  Path top_ = home_.path() / "project";
  /// A worker is a shell, whose prompt is its script.
  Environment environment_{{"HOME", home_.path()},
                           {"PATH", Environment::of_this_process().find("PATH").value_or("")},
                           {"MESHLEDGER_COMMAND", R"(["sh"])"}};
};

}  // namespace meshledger
