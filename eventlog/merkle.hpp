#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/crypto/digest.hpp"

/// The Merkle tree of RFC 6962.
namespace meshledger::eventlog {

Digest hash_leaf(std::string_view bytes);

/// A stored tree. Returns the root of the subtree of 2^`level` leaves that ends with leaf `last`.
using Subtrees = std::function<Digest(std::uint64_t last, unsigned level)>;

/// The siblings of a leaf in the tree of the first `size`, from the leaf upward.
std::vector<Digest> inclusion_proof(std::uint64_t leaf, std::uint64_t size,
                                    const Subtrees& subtrees);
/// The root that such a proof leads to. Nothing if its length is wrong for that leaf.
std::optional<Digest> root_by(std::span<const Digest> proof, const Digest& hash, std::uint64_t leaf,
                              std::uint64_t size);
/// The root that the tree had just before it gained that leaf, from a proof that `root_by` accepts.
Digest root_before(std::span<const Digest> proof, std::uint64_t leaf, std::uint64_t size);

/// What shows that the tree of the first `size` leaves extends that of the first `earlier`, which
/// is from 1 to `size`.
std::vector<Digest> consistency_proof(std::uint64_t earlier, std::uint64_t size,
                                      const Subtrees& subtrees);
/// The root at `size` that such a proof leads to. Nothing unless it also leads to `earlier_root`.
std::optional<Digest> root_after(std::span<const Digest> proof, const Digest& earlier_root,
                                 std::uint64_t earlier, std::uint64_t size);

/// The roots of the perfect subtrees that a tree splits into, largest first: all that is needed
/// to compute its root or to extend it.
class Frontier {
 public:
  Frontier() = default;
  /// The frontier of the first `size` leaves of a stored tree.
  Frontier(std::uint64_t size, const Subtrees& subtrees) { grow(size, subtrees); }

  /// Takes on the leaves up to `size` of a stored tree, in a logarithmic number of steps. Whatever
  /// that tree holds, the result is an extension of this one.
  void grow(std::uint64_t size, const Subtrees& subtrees);

  /// Adds a leaf. Returns the roots of the subtrees that end with it, end to end from level 0,
  /// which is the leaf's own hash.
  std::string extend(const Digest& leaf);

  /// How many bytes `extend` returns for the leaf with this index.
  static std::size_t bytes_completed_by(std::uint64_t leaf);

  Digest root() const;

 private:
  std::uint64_t size_ = 0;
  std::vector<Digest> peaks_;
};

}  // namespace meshledger::eventlog
