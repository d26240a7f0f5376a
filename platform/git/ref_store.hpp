#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/git/refs.hpp"

namespace meshledger::git {

/// Small files in commits that belong to no branch. Anyone may have written what it reads, so a
/// ref may name any kind of object, and a file may be of any size.
class RefStore {
 public:
  /// Contents by path. A path has no line break, and does not start with a quote.
  using Files = std::map<std::string, std::string>;
  /// Objects' ids by the full name of their ref.
  using Tips = std::map<std::string, std::string>;

  /// What one call reads in all. It leaves out the files that would pass this.
  static constexpr std::size_t most_bytes_at_once = std::size_t{256} << 20U;

  RefStore(const Path& directory, Environment environment);

  const Git& git() const { return git_; }

  /// The ref of this name, and all beneath it.
  Tips list(const std::string& prefix) const;
  std::optional<std::string> tip_of(const std::string& ref) const;

  /// Nothing unless `object` has a file at `path`, of at most `most_bytes`.
  std::optional<std::string> read(const std::string& object, const std::string& path,
                                  std::size_t most_bytes) const;
  /// The same for any number of files, in two runs of git. Each name is OBJECT:PATH, or a blob's
  /// id.
  std::vector<std::optional<std::string>> read(const Git::Words& names,
                                               std::size_t most_bytes) const;

  /// A commit that has the parent's files, and these. It names no person, machine or time.
  CommitId write(const Files& files, const std::optional<CommitId>& parent = std::nullopt) const;

  void set(const std::string& ref, const std::string& object) const;

 private:
  Git git_;
};

}  // namespace meshledger::git
