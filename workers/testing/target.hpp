#pragma once

#include <optional>
#include <string>

#include "platform/git/commits.hpp"
#include "settings/project.hpp"

namespace meshledger::workers {

/// The branch that a repository's changes land on, as it is now. What judges a change is read from
/// here, and never from the change.
struct Target {
  /// As in main.
  std::string branch;
  /// That of the local branch, or of the remote's if there is no local one.
  git::CommitId tip;
  bool is_local = true;
  /// Absent if the tip has no project's file.
  std::optional<settings::Project> project{};

  std::string ref() const { return "refs/heads/" + branch; }
  /// Where a worker is to start: at the branch as it is by then, or at the remote's tip.
  std::string base() const { return is_local ? ref() : tip; }
  /// Where a proposal of `commit` starts: at the remote's tip if the local branch is behind that,
  /// or has the commit. From an older base, voters would be shown commits that have landed.
  git::CommitId tip_for(const git::Commits& commits, const git::CommitId& commit) const;
  bool has_tests() const { return project && !project->tests.empty(); }
};

/// Nothing if the commit has no project's file. Throws std::invalid_argument for a mistake in it,
/// which it says is on `branch`.
std::optional<settings::Project> project_at(const git::Git& git, const git::CommitId& commit,
                                            std::string_view branch);

/// The repository's main branch, or the one that the project's file there names. Nothing if it is
/// not clear which branch is the main one. Throws std::invalid_argument for a mistake in the file.
std::optional<Target> find_target(const Path& directory, const Environment& environment);

/// The same, but it throws, saying what to do, if there is none.
Target target_of(const Path& directory, const Environment& environment);

/// Why a target has no tests, and what to do about it, for someone who works in `directory`.
std::string explain_missing_tests(const Target& target, const Path& directory);

}  // namespace meshledger::workers
