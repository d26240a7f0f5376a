#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/git/refs.hpp"

namespace meshledger::landing {

/// `gh` is missing, has failed, or has printed something else than it was asked for.
struct GitHubError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// As in https://github.com/OWNER/NAME/pull/7.
struct PullRequestAddress {
  std::string url;
  std::string host;
  /// OWNER/NAME.
  std::string repository;
  std::string number;

  /// Throws GitHubError. Each part is then safe in a terminal, a link and a command line.
  static PullRequestAddress parse(std::string_view url);
};

struct PullRequestState {
  enum class Status : std::uint8_t { open, closed, merged };

  Status status{};
  /// The last commit that the merge gave the target.
  std::optional<git::CommitId> merged_as{};

  /// From `gh pr view --json state,mergeCommit`. Throws GitHubError.
  static PullRequestState parse(std::string_view json);
};

struct PullRequestText {
  std::string title;
  /// In Markdown.
  std::string body;
};

/// The pull requests of the repository behind a remote, through the user's `gh` and its login.
/// Everything here throws GitHubError.
class GitHub {
 public:
  GitHub(Path directory, Environment environment, const std::string& remote);

  /// The open one from the repository's own branch `head` into `base`.
  std::optional<PullRequestAddress> find(const std::string& head, const std::string& base) const;
  PullRequestAddress open(const std::string& head, const std::string& base,
                          const PullRequestText& text) const;
  void update(const PullRequestAddress& address, const PullRequestText& text) const;
  PullRequestState state_of(const PullRequestAddress& address) const;

 private:
  std::vector<std::string> in_repository(std::vector<std::string> arguments) const;
  std::string run(std::vector<std::string> arguments, std::string_view input = {}) const;

  Path directory_;
  Environment environment_;
  /// Absent if gh is to find it by itself.
  std::optional<std::string> repository_;
};

}  // namespace meshledger::landing
