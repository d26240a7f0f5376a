#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/runs/scheduler/inherited_commits.hpp"
#include "platform/git/checkout.hpp"
#include "schema/codec/handover.hpp"
#include "workers/worktrees/screening.hpp"

namespace meshledger::workers {

/// An agent's own checkout of its repository, in the ledger's folder and on a branch of its own.
class Worktree {
 public:
  static Path all_in(const Path& ledger) { return ledger / "worktrees"; }

  static Path path_of(const Path& ledger, const AgentId& agent) {
    return all_in(ledger) / Path{agent.str()}.filename();
  }

  /// Does nothing yet. Throws if there is no git.
  Worktree(const Path& ledger, const AgentSpawned& agent, const Environment& environment,
           git::Git::Runner run);

  const git::Checkout& checkout() const { return checkout_; }
  const std::string& branch() const { return branch_; }

  /// Makes it, unless an earlier attempt has: from a merge of `inheritance`, or without any from
  /// the agent's base or the HEAD of the checkout that `origin` lies in, and with that checkout's
  /// submodules and local files. Returns the directory that stands for `origin`.
  Path open(const Path& origin, std::span<const mesh::InheritedCommit> inheritance);

  /// For a revision, after `open`: the work counts from `base`, where the agent began. With
  /// `merge`, it counts from that commit, which is merged in. Conflicts are left in the files.
  void go_on_from(const std::string& base, const std::optional<std::string>& merge);

  /// What `open` found. Another process gives it to `resume`, in place of opening the worktree.
  const WorktreeStart& start() const { return start_; }
  void resume(WorktreeStart start) { start_ = std::move(start); }

  /// What may not be committed, of the work since `open`.
  RejectedFiles screen(const CommitRestrictions& restrictions) const;
  /// Commits all that is neither ignored nor a local file. Returns false, and does nothing, if
  /// there is such work and the worker has left the branch.
  /// If HEAD is `rejected`, and that is the agent's own commit, the new one takes its place.
  [[nodiscard]] bool commit(std::string_view message,
                            const std::optional<std::string>& rejected) const;
  /// Against the commit that `open` found.
  WorktreeState state() const;

  /// Git holds a worktree's branch to be checked out even after the user has deleted its folder.
  void forget_deleted_folder(const git::Git& repository) const;

  /// Two commands that add or remove worktrees of one repository at once can trip over each other.
  FileLock lock_all() const;

 private:
  const git::Git& git() const { return checkout_.git(); }
  void add_to(const git::Git& source, const std::string& start) const;
  void check_out() const;
  /// Of all but the first, on which it stands. Throws for a conflict, naming the tasks and files.
  void merge(std::span<const mesh::InheritedCommit> inheritance) const;
  /// Returns the files that conflict. If there are any, the merge is left unfinished.
  git::Git::Words merge_in(const std::string& commit, const std::string& message) const;
  /// Those of `inherited_commits` that changed any of `files` since they parted from the commit
  /// `other`.
  std::vector<std::string> authors_of(const git::Git::Words& files,
                                      std::span<const mesh::InheritedCommit> inherited_commits,
                                      const std::string& other) const;

  git::Checkout checkout_;
  AgentId agent_;
  std::string branch_;
  std::string first_revision_;
  /// The ledger and the hosts' own folders, which lie in a repository that is the home folder.
  std::vector<Path> never_copied_;
  WorktreeStart start_;
};

}  // namespace meshledger::workers
