#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "approvals/checkpoints/checkpoint.hpp"
#include "platform/git/ref_store.hpp"

/// A ledger's checkpoints in git. Each commit has a signed checkpoint, and proves that it extends
/// those since its parent's. Anyone may have written the commits, so their order means nothing, and
/// only signatures and proofs count. docs/reference/log-format.md specifies the files.
namespace meshledger::approvals {

namespace chain {

inline constexpr auto checkpoint_file = "checkpoint";
inline constexpr auto consistency_file = "consistency";
inline constexpr auto restores_file = "restores";
inline constexpr auto key_file = "key";

/// Our own checkpoints and keys have a quarter of this.
inline constexpr std::size_t note_bytes = 1024;
inline constexpr std::size_t proofs_per_commit = 128;
/// Enough for that many proofs, in a log of any length.
inline constexpr std::size_t consistency_bytes = 512UL * 1024;
/// The newest that one reading looks at. More could only be junk, or decades of approvals.
inline constexpr std::size_t commits = 100'000;

}  // namespace chain

/// The line of a consistency file which shows that the log at `end` extends `earlier`.
std::string consistency_line(const eventlog::Snapshot& log, const TreeHead& earlier, Position end);
/// The heads that such lines prove `later` to extend. It passes over all else.
TreeHeads extended_by(const TreeHead& later, std::string_view lines);

struct SignedHead {
  TreeHead head;
  std::string note;
};

/// The checkpoint in that one commit, if the key signed it.
std::optional<SignedHead> checkpoint_at(const git::RefStore& store, const std::string& commit,
                                        const VerifierKey& key);

/// The key that the commit says that it is by, which nothing vouches for.
std::optional<VerifierKey> key_claimed_at(const git::RefStore& store, const std::string& commit);

/// What some commits of a chain show.
struct CheckpointChain {
  /// The longest that the key signed.
  std::optional<SignedHead> newest{};
  /// That one, and all that it is proven to extend.
  TreeHeads history{};
  /// The key signed these too, and nothing proves that the newest extends them. Longest first.
  std::vector<SignedHead> strays{};
  /// The commits without a checkpoint that the key signed.
  std::vector<std::string> junk{};

  /// Reads `tip`, which may be any object, and those of its ancestors that are not `known`'s too.
  static CheckpointChain read(const git::RefStore& store, const VerifierKey& key,
                              const std::string& tip,
                              const std::optional<std::string>& known = std::nullopt);

  /// Of the history and the strays.
  TreeHeads all_heads() const;
};

}  // namespace meshledger::approvals
