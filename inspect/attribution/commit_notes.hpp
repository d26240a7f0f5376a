#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "platform/git/commits.hpp"

namespace meshledger::inspect {

/// What git says of a commit. All of it but the ids is the word of whoever made the commit.
struct CommitNote : git::Commit {
  std::string address{};
  Time authored_at{};
  /// The agent that its author or a trailer names, as it is written there.
  std::optional<std::string> named_agent{};
};

/// Reads commits, each once.
class CommitNotes {
 public:
  explicit CommitNotes(git::Git git) : git_{std::move(git)} {}

  /// With one git process for all of them.
  void load(const git::CommitIds& commits);
  const CommitNote& operator[](const git::CommitId& commit);

  /// Whether commits are made under this address in this checkout.
  bool is_local(const std::string& address);

 private:
  git::Git git_;
  std::map<git::CommitId, CommitNote> notes_;
  std::optional<std::set<std::string>> local_addresses_;
};

}  // namespace meshledger::inspect
