#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "platform/crypto/digest.hpp"
#include "platform/git/object_store.hpp"
#include "platform/git/refs.hpp"

namespace meshledger::git {

struct Commit {
  CommitId id;
  std::string tree;
  CommitIds parents;
  /// The committer's, which is anybody's word.
  Time time;
  std::string author;
  std::string subject;

  std::optional<CommitId> parent() const {
    return parents.empty() ? std::nullopt : std::optional{parents.front()};
  }
};

struct ChangedFile {
  std::string path;
  bool is_added = false;
  bool is_deleted = false;
};

/// The history of one repository, read the same whatever its configuration and attributes say.
/// Whatever would list a commit whose parents a shallow clone lacks throws instead.
class Commits {
 public:
  using Files = Git::Words;
  using LineReader = std::function<void(std::string_view)>;

  /// Throws GitError unless `directory` is in a repository.
  Commits(const Path& directory, const Environment& environment);

  const Refs& refs() const { return refs_; }
  const ObjectStore& objects() const { return objects_; }

  bool is_shallow() const { return objects_.is_shallow(); }
  bool has(const CommitId& id) const;
  Commit commit(const CommitId& id) const;
  /// `tip` and its first parents, newest first, without what `known` can reach.
  std::vector<Commit> first_parents(const CommitId& tip, const CommitIds& known) const;
  std::size_t count_first_parents(const CommitId& tip, const CommitIds& known) const;
  /// The same along all parents.
  std::vector<Commit> ancestors(const CommitId& tip, const CommitIds& known) const;
  std::size_t count_ancestors(const CommitId& tip, const CommitIds& known) const;
  /// The oldest of `tip` and its first parents.
  CommitId root_of(const CommitId& tip) const;
  /// Nothing if the two share no history.
  std::optional<CommitId> merge_base(const CommitId& one, const CommitId& other) const;
  /// Nothing if the history is shorter.
  std::optional<CommitId> first_parent_of(const CommitId& commit, std::size_t generations) const;
  /// Each commit descends from itself, and none from one that the repository lacks.
  bool descends_from(const CommitId& commit, const CommitId& ancestor) const;
  /// The tree that git makes of two commits unaided. Nothing if they conflict, or are unrelated.
  std::optional<std::string> merge_of(const CommitId& one, const CommitId& other) const;
  /// Whether it has two parents, and just that tree.
  bool is_plain_merge(const Commit& commit) const;

  std::optional<std::string> file_at(const CommitId& commit, const Path& path) const;
  /// The oldest of `tip` and its first parents that has the file, under this name or an earlier.
  std::optional<CommitId> first_with(const Path& file, const CommitId& tip) const;
  /// Those of `tip` and its first parents that add, edit or delete the file, newest first.
  CommitIds edits_of(const Path& file, const CommitId& tip) const;
  /// Either side may be a tree. With no base, those that `commit` itself changes.
  Files changed_files(const std::optional<CommitId>& base, const CommitId& commit) const;
  /// The same, with what became of each. A renamed file is deleted and added.
  std::vector<ChangedFile> changes(const CommitId& base, const CommitId& commit) const;

  /// SHA-256 of the patch, less the line numbers and blob ids, which a rebase changes. Every other
  /// byte counts. `see` is given each line, those too. With `files`, the patch is only of those.
  Digest patch(const std::optional<CommitId>& base, const CommitId& commit,
               const LineReader& see = nullptr, const Files& files = {}) const;
  /// For each such ancestor that changes any of `files`, or without them any file, gives `see` a
  /// line with its id, and then its patch from its first parent.
  void each_patch(const CommitId& tip, const CommitIds& known, const Files& files,
                  const LineReader& see) const;

 private:
  std::vector<Commit> list(Git::Words arguments) const;
  std::size_t count(Git::Words arguments) const;
  void read_lines(Git::Words arguments, const Files& files, const LineReader& see) const;

  Refs refs_;
  ObjectStore objects_;
};

}  // namespace meshledger::git
