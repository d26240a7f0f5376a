#pragma once

#include <compare>
#include <istream>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "eventlog/snapshot.hpp"
#include "platform/os/file.hpp"

namespace meshledger::approvals {

/// What a checkpoint says of a log, without the log's name or a signature.
struct TreeHead {
  Position end;
  Digest root;

  /// Whether the log begins with just these events, going by its stored hashes.
  bool starts(const eventlog::Snapshot& log) const {
    return end <= log.end() && log.root(end) == root;
  }

  /// The size in decimal, a space, and the root in base64.
  std::string text() const;
  /// Takes two such words.
  static std::optional<TreeHead> read(std::istream& words);

  bool operator==(const TreeHead&) const = default;
  auto operator<=>(const TreeHead& other) const {
    return std::tie(end, root.octets) <=> std::tie(other.end, other.root.octets);
  }
};

/// Shortest first.
using TreeHeads = std::set<TreeHead>;

/// A set of heads on disk, as sorted records of one size. So neither a lookup nor the addition of
/// a later head reads the whole file. An absent file is an empty set. Writers must take turns.
class TreeHeadFile {
 public:
  explicit TreeHeadFile(Path path) : path_{std::move(path)} {}

  bool has(const TreeHead& head) const;
  /// Those that cover at least `end` events.
  TreeHeads from(Position end) const;
  TreeHeads all() const { return from({}); }

  /// These two return once the disk has the change.
  void add(TreeHeads heads) const;
  void replace(const TreeHeads& heads) const;

 private:
  Path path_;
};

}  // namespace meshledger::approvals
