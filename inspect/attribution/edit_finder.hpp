#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "inspect/attribution/alignment.hpp"
#include "mesh/core/history.hpp"

namespace meshledger::inspect {

using Edit = mesh::Fact<FileEdited>;

/// An edit that may have written a line.
struct Candidate {
  const Edit* edit = nullptr;
  /// The edit surely added this very line, and not as a copy.
  bool is_sure = false;
  /// As in Placement and Alignment.
  std::size_t fit = 0;
  double coverage = 0;
};

/// One version of a file, and which of its lines are asked about.
struct FileQuestion {
  std::string path;
  const IndexedFile& file;
  std::vector<std::size_t> lines;
  /// An edit that began later cannot have written it.
  Time written_by;
  /// Whether the same version of the repository has another file.
  std::function<bool(const std::string& path)> has_file;
};

/// Looks up the recorded edits that added a file's lines. It goes by their content and never by a
/// commit, so no rebase, squash or cherry-pick can lose them.
class EditFinder {
 public:
  EditFinder(const mesh::History& history, Repository repository)
      : history_{history}, repository_{std::move(repository)} {}

  /// By line. The edits last as long as the finder.
  using Candidates = std::map<std::size_t, std::vector<Candidate>>;
  Candidates find(const FileQuestion& question);

  bool has_edit_by(const AgentId& agent, const std::string& path);

 private:
  struct FileRecord {
    std::vector<Edit> edits;
    /// The indexes of the edits that added such a line.
    std::unordered_map<Fingerprint, std::vector<std::size_t>> adders;
  };
  using Alignments = std::vector<std::pair<const Edit*, Alignment>>;

  const FileRecord& record_of(const std::string& path);
  /// Of the edits of `path` that added any line like those that are asked about.
  Alignments align(const std::string& path, const FileQuestion& question);
  /// The other files to which edits have added some of this one's lines.
  std::set<std::string> similar_paths(const FileQuestion& question);

  mesh::History history_;
  Repository repository_;
  std::map<std::string, FileRecord> records_;
  std::unordered_map<Fingerprint, std::set<std::string>> paths_by_anchor_;
};

}  // namespace meshledger::inspect
