#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "platform/git/refs.hpp"

/// Which commit brought which line. Changes of white space alone count for nothing here.
namespace meshledger::git {

struct BlamedLine {
  std::size_t number = 0;
  std::string text{};
  /// Absent for a line that is not committed.
  std::optional<CommitId> commit{};
  /// The file's name and the line's number in that commit.
  std::string old_path{};
  std::size_t old_number = 0;
};

/// Counted from 1, and with both ends.
struct LineRange {
  std::size_t first = 1;
  std::size_t last = 1;
};

/// Of the file in `commit`, or else as the checkout has it. Git must track it.
std::vector<BlamedLine> blame(const Git& git, const std::string& path,
                              const std::optional<LineRange>& range,
                              const std::optional<CommitId>& commit);

struct GrownFile {
  CommitId commit;
  std::string path;
  std::string content{};
  /// The numbers of the lines that the commit added.
  std::vector<std::size_t> added{};
};

/// The text files, up to `largest_file`, that each commit adds lines to. Renames are followed, and
/// a merge is compared with its first parent.
std::vector<GrownFile> files_grown_by(const Git& git, const CommitIds& commits,
                                      std::size_t largest_file);

/// The content of each file, which is named as COMMIT:PATH. Nothing for one that is not there, is
/// no file, or is larger than `largest_file`.
std::vector<std::optional<std::string>> contents_of(const Git& git, const Git::Words& files,
                                                    std::size_t largest_file);

}  // namespace meshledger::git
