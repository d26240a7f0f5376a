#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/os/process.hpp"

namespace meshledger::git {

/// A command of git's has failed. The message has git's own words.
struct GitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs git in one directory. It runs none of the repository's hooks, leaves nothing running, takes
/// no replacement for an object, and overrides the settings that would change an answer.
class Git {
 public:
  using Words = std::vector<std::string>;

  /// Sees a program to its end, and returns its wait(2) status.
  using Runner = std::function<int(const Invocation&)>;

  struct Answer {
    bool is_yes;
    std::string output;
  };

  /// Throws if git is not on the environment's PATH.
  Git(Path directory, Environment environment, Runner run);

  /// Returns the standard output, less a final newline. Throws GitError if it fails.
  std::string operator()(const Words& arguments) const;
  /// The same for a long output: a file of all of it, to be read from its start.
  Descriptor output_of(const Words& arguments) const;
  /// For a command that says no by exiting with 1, and reporting no error. Any other failure
  /// throws, so `rev-parse --verify` needs --quiet.
  Answer answer(const Words& arguments) const;
  /// The output of such a command, if it says yes.
  std::optional<std::string> ask(const Words& arguments) const;
  /// The id of the object that `name` stands for, such as HEAD or COMMIT:PATH, if there is one.
  std::optional<std::string> id_of(const std::string& name) const;
  /// For a command with -z.
  Words paths(const Words& arguments) const;
  /// For a command that takes --pathspec-from-file, and any number of paths. With none it is not
  /// run.
  void with_paths(Words command, const Words& list) const;

  void use_index(const Path& file) { environment_.set("GIT_INDEX_FILE", file.string()); }

  /// The same git, whose commands read `text` as their standard input.
  Git reading(std::string text) const;
  /// The same git, with the same index if it was given one, in another directory.
  Git in(Path directory) const;
  /// The same in a repository's git folder. With safe.bareRepository=explicit, git would not look
  /// for the repository from there.
  Git in_git_folder(const Path& folder) const;
  /// For a git in a bare repository: the same, with the files under `top` as its checkout. Whatever
  /// repository those belong to has no say.
  Git over(const Path& top, Runner run) const;

 private:
  struct Ending;

  Ending run(const Words& arguments) const;

  Path directory_;
  Environment environment_;
  Path program_;
  Runner run_;
  std::string input_;
};

/// A list as the input of a command with -z.
std::string ended_by_nuls(const Git::Words& words);

/// Drops the variables with which a hook, say, would tie git to another worktree.
void untie_from_repository(Environment& environment);

/// With this, git reaches no remote. A repository's configuration could otherwise have any command
/// run, as the way to fetch a missing object.
Environment offline(Environment environment);

}  // namespace meshledger::git
