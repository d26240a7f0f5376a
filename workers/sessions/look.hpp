#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mesh/sessions/lines.hpp"
#include "platform/git/git.hpp"
#include "workers/sessions/line_diff.hpp"

namespace meshledger::workers {

/// A checkout at one moment, as fingerprints. Two looks tell which lines were written between them.
struct Look {
  struct File {
    /// Changes whenever the file does.
    std::string stamp;
    /// Absent if the file was too large to read, or the look had read all that it may.
    std::optional<Fingerprints> lines{};
  };

  /// At every file that differs from HEAD and that git does not ignore. It has yet to read them.
  static Look at_tree(const Path& top, const Environment& environment, const git::Git::Runner& run);
  /// At just these, by their paths from `top`. It has read them.
  static Look at_files(const Path& top, const std::vector<std::string>& paths);

  /// What `earlier` has read is not read again.
  void read_files(const Look& earlier);

  /// Nothing if the file is not there, or is cut short.
  static std::optional<Look> load(const Path& file);
  void save(const Path& file) const;

  Path top{};
  Time time = system_time();
  bool is_of_tree = false;
  /// Of a tree: HEAD, which is empty before the first commit, and the size of its reflog.
  std::string head{};
  std::uint64_t reflog_bytes = 0;
  std::map<std::string, File> files{};
};

struct ChangedFile {
  std::string path;
  Time changed_at;
  Fingerprints before{};
  mesh::Lines after;
  LineDiff diff{};
};

struct Changes {
  std::vector<ChangedFile> files{};
  /// False if some changed file could not be compared.
  bool is_whole = true;
  /// The look that found them.
  Look now{};
};

/// What has been written since the look. That leaves out what git brought in by moving HEAD, as in
/// a checkout or a pull, and has what was written and then committed.
Changes changes_since(const Look& look, const Environment& environment,
                      const git::Git::Runner& run);

}  // namespace meshledger::workers
