#pragma once

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "platform/git/ref_store.hpp"

/// The ledger's own side of its checkpoints in a repository: the local ref that `sync` pushes.
namespace meshledger::approvals {

/// Signs the signer's log, and brings the local ref up to that checkpoint, with proofs that it
/// extends every one that the key has signed. Returns the ref's commit. That need not descend from
/// what a remote has, so push it with force.
///
/// Throws CheckpointConflict, and signs nothing, if the log contradicts the last checkpoint in the
/// folder of keys, in the local ref, or in what was last fetched.
git::CommitId keep_checkpoint(CheckpointSigner& signer, const git::RefStore& store);

/// All that the key has signed in the local ref, and in what was last fetched.
TreeHeads heads_in_refs(const git::RefStore& store, const VerifierKey& key);

}  // namespace meshledger::approvals
