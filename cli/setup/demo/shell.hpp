#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/settings.hpp"
#include "platform/os/process.hpp"

namespace meshledger::cli::demo {

/// Runs the commands that a person would type, in a home folder and a repository of its own. They
/// see none of the user's keys, settings or git configuration.
class Shell {
 public:
  /// A program's name and its arguments.
  using Command = std::vector<std::string>;

  /// A command whose output is shown as it comes. If it still runs at the end, it is killed.
  class Job {
   public:
    explicit Job(Invocation invocation);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    /// Shows output until it has held `words`. False if the command ended first.
    bool show_until(std::string_view words);
    /// Shows the rest, and returns the exit status.
    int finish();

   private:
    /// False at the end of the output.
    bool show_more();

    std::string shown_;
    Pipe output_ = Pipe::open();
    int pid_ = 0;
  };

  /// Without a `ledger`, that is temporary too.
  Shell(const Settings& user, const std::optional<Path>& ledger);

  const Settings& settings() const { return settings_; }
  const Path& home() const { return home_.path(); }
  Path repository() const { return home() / "uploader"; }

  /// Shows the command after a prompt, and starts it.
  Job start(const Command& command) const;
  /// Shows the command and its output, and returns its exit status.
  int show(const Command& command) const { return start(command).finish(); }
  /// Shows nothing, and returns the standard output. Throws if the command fails.
  std::string output_of(const Command& command) const;

 private:
  Invocation invocation_of(const Command& command) const;

  TemporaryFolder home_;
  Settings settings_;
};

}  // namespace meshledger::cli::demo
