#pragma once

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "approvals/sync/refs.hpp"
#include "platform/git/ref_store.hpp"

namespace meshledger::approvals {

/// Adds to the clone's own ref of proofs all that the log has gained about the repository's
/// commits: councils, reviews, test runs and landings. The proofs have no text. Returns the ref and
/// its tip.
std::pair<std::string, git::CommitId> publish_proofs(CheckpointSigner& checkpoint_signer,
                                                     const Repository& repository,
                                                     const git::RefStore& store);

/// False for a council of format 1, whose own bytes hold the repository's path.
inline bool is_publishable(const CouncilOpened& terms) { return terms.change && !terms.repository; }

}  // namespace meshledger::approvals
