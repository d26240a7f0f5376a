#pragma once

#include <optional>
#include <string>

#include "approvals/checkpoints/restore_notice.hpp"
#include "approvals/checkpoints/witness_memory.hpp"
#include "platform/os/reporting.hpp"
#include "schema/refusal.hpp"

namespace meshledger::approvals {

/// A clone's watch over one ledger. It believes the first checkpoint that the pinned key shows it,
/// and from then on only those that are proven to extend the last, even if another key is
/// pinned meanwhile.
class Witness {
 public:
  /// The setting of git's in which a person gives the id of a restore that they know was meant.
  static constexpr std::string_view restore_setting = "meshledger.acceptRestore";

  /// `store` must outlive the witness.
  Witness(const git::RefStore& store, VerifierKey pinned);

  /// Checks the remote's chain of checkpoints, whose fetched `tip` is absent if the remote has no
  /// such ref, and remembers what is new. It reads only the commits since the last call.
  ///
  /// Junk, and a ref that was deleted or rewound, could be anyone's doing, so they get a warning.
  /// The refusal is the alarm: the key has signed what is not shown to be the same history. Then
  /// nothing new is remembered.
  [[nodiscard]] std::optional<Refusal> observe(const std::optional<std::string>& tip,
                                               const Warn& warn) const;

  /// The longest checkpoint that it has believed.
  std::optional<Checkpoint> latest() const { return memory_.checkpoint(); }
  /// Whether a checkpoint, such as a proof's, is of the history that it has believed.
  bool has_seen(const Checkpoint& checkpoint) const;

 private:
  std::optional<Refusal> take_in(const std::string& tip, const CheckpointChain& chain,
                                 const SignedHead& newest, const Warn& warn) const;
  /// A checkpoint in the chain that cannot be joined to the remembered ones, or to the chain.
  std::optional<SignedHead> dispute_in(const CheckpointChain& chain) const;
  /// Those in `tip` that the chain goes on from, and that are news to this clone.
  std::vector<RestoreNotice> new_restores(const std::string& tip,
                                          const CheckpointChain& chain) const;
  void remember(const SignedHead& newest, const Warn& warn) const;
  bool is_accepted(const RestoreNotice& restore) const;
  Refusal alarm_at(const SignedHead& disputed, const CheckpointChain& chain) const;
  static Refusal alarm_at(const RestoreNotice& restore);

  const git::RefStore& store_;
  VerifierKey key_;
  WitnessMemory memory_;
};

}  // namespace meshledger::approvals
