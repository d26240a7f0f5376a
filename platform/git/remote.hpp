#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "platform/git/git.hpp"

namespace meshledger::git {

/// Another repository, as one clone reaches it. At a terminal, git may ask for a password there.
/// Anywhere else nobody could answer or interrupt, so a command has a time limit.
class Remote {
 public:
  static constexpr std::chrono::minutes longest_command{10};

  /// Which pre-push hook runs. In that hook Git LFS uploads, and scanners look for secrets.
  enum class Hooks : std::uint8_t {
    skipped,
    /// The git folder's, in place of one among the checkout's files, which a change may have
    /// written.
    outside_checkout,
    /// Whichever `git push` would run.
    all
  };

  /// `name` is a remote's, or a URL.
  Remote(const Path& directory, const Environment& environment, std::string name);
  /// The one that `git push` would choose for the branch. Throws if the repository has no remote.
  static Remote for_branch(const Path& directory, const Environment& environment,
                           const std::string& branch);
  /// The one that `git pull` would choose. In a team that works in forks, it is the shared one.
  static Remote upstream_of(const Path& directory, const Environment& environment,
                            const std::string& branch);

  const std::string& name() const { return name_; }

  /// These three throw GitError. This is what the remote's ref of that full name points to.
  std::optional<std::string> tip_of(const std::string& ref) const;
  /// Also drops the local refs that a pattern maps to, and that the remote no longer has.
  void fetch(const Git::Words& refspecs) const;
  void push(const Git::Words& refspecs, Hooks hooks, const Git::Words& options = {}) const;

 private:
  std::string hooks_folder(Hooks hooks) const;
  /// Git's words about a remote span several lines. The error has them in one.
  std::string run(const Git::Words& command) const;

  Path directory_;
  Git git_;
  std::string name_;
};

}  // namespace meshledger::git
