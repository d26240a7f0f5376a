#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/git/git.hpp"
#include "schema/events.hpp"

namespace meshledger::runtime {

/// In full. Only `Commits::resolve` and `change_of` take anything else.
using CommitId = std::string;
using CommitIds = std::vector<CommitId>;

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

/// The history of one repository, read the same whatever its configuration and attributes say.
class Commits {
 public:
  Commits(const Path& directory, Environment environment);

  /// Throws std::invalid_argument unless `revision` names a commit. It is never read as an option.
  CommitId resolve(const std::string& revision) const;
  /// From where `revision` left `base`, or else from its first parent. Throws as `resolve` does.
  Change change_of(const std::string& revision, const std::optional<std::string>& base) const;

  bool is_shallow() const;
  Commit commit(const CommitId& id) const;
  /// `tip` and its first parents, newest first, without what `known` can reach.
  std::vector<Commit> first_parents(const CommitId& tip, const CommitIds& known) const;
  std::size_t count_first_parents(const CommitId& tip, const CommitIds& known) const;
  /// Along all parents.
  std::size_t count_ancestors(const CommitId& tip, const CommitIds& known) const;
  /// Nothing if the history is shorter.
  std::optional<CommitId> first_parent_of(const CommitId& commit, std::size_t generations) const;
  bool descends_from(const CommitId& commit, const CommitId& ancestor) const;
  /// Whether it has two parents, and just what git makes of them unaided.
  bool is_plain_merge(const Commit& commit) const;
  std::optional<std::string> file_at(const CommitId& commit, const Path& path) const;

  /// SHA-256 of the patch, less the line numbers and blob ids, which a rebase changes. Every other
  /// byte counts. `see` is given each line, those too.
  Digest patch(const std::optional<CommitId>& base, const CommitId& commit,
               const std::function<void(std::string_view)>& see = nullptr) const;

 private:
  std::vector<Commit> list(Git::Words arguments) const;
  std::size_t count(Git::Words arguments) const;

  Git git_;
};

}  // namespace meshledger::runtime
