#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/git/commits.hpp"
#include "settings/project.hpp"

/// A change can make its tests pass by changing what judges it. Whoever reviews it is told so.
namespace meshledger::workers {

struct FlaggedFile {
  enum class Kind : std::uint8_t {
    /// A file that holds only tests, or what they need. Its old version can be run on new code.
    test,
    /// Any other file that decides which tests run: a build file, or a source with tests in it.
    test_setup,
    ci,
    /// Under .meshledger/.
    project,
  };
  enum class Edit : std::uint8_t { added, edited, deleted };

  std::string path;
  Kind kind{};
  Edit edit{};
};

using FlaggedFiles = std::vector<FlaggedFile>;

/// Of the change from `base` to `commit`. `project` is the target's. A new test is not flagged.
FlaggedFiles flagged_files(const git::Commits& commits, const git::CommitId& base,
                           const git::CommitId& commit,
                           const std::optional<settings::Project>& project);

/// A warning that lists them, in lines that are safe to print. Empty if there are none.
std::string describe(const FlaggedFiles& files);

}  // namespace meshledger::workers
