#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/core/decision.hpp"
#include "mesh/fleets/addresses.hpp"
#include "platform/git/refs.hpp"

/// From a word that a person types to the work that it names.
namespace meshledger::landing {

/// The main worktree of the repository that `directory` lies in, if it has one. Any other may be
/// gone by the time that a landing is due.
Path lasting_checkout_of(const Path& directory);

/// A word, and what git makes of it.
struct Revision {
  std::string word;
  std::optional<git::CommitId> commit{};
  /// The name of the local branch that it is.
  std::optional<std::string> branch{};
  /// Why it names no commit.
  std::string fault{};

  static Revision of(const git::Refs& refs, std::string word);
};

/// The short id at the end of an agent's branch, which names the agent even once it is deleted. Any
/// other word is returned as it is.
std::string agent_named_by(const std::string& word);

/// Exactly one of `commit`, `agent` and `run` is there.
struct Source {
  std::optional<git::CommitId> commit{};
  std::optional<std::string> branch{};
  std::optional<AgentId> agent{};
  std::optional<RunId> run{};
};

/// A branch or a commit comes first, and stands for its worker if it is just what that has finished
/// with. Then come an agent, a task, a run, and a fleet, which stands for its workers in worktrees.
Outcome<std::vector<Source>> sources_named(const Revision& revision, const mesh::History& history,
                                           const mesh::AddressBook& addresses,
                                           const Repository& repository);

}  // namespace meshledger::landing
