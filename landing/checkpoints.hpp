#pragma once

#include <optional>

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "approvals/checkpoints/known_checkpoints.hpp"
#include "platform/os/reporting.hpp"

/// Joins a ledger's checkpoints to the repositories that it works in.
namespace meshledger::landing {

/// For after each approval and landing. Signs a checkpoint, and keeps it in the refs of the
/// repository, if there is one and this machine has it. What was recorded stands whatever happens
/// here, so a failure is only a warning.
void sign_checkpoint(const eventlog::Log& log, const Environment& environment,
                     const std::optional<Repository>& repository, const Warn& warn);

/// Those in the folder of keys, in each repository that the ledger knows, and around `directory`.
approvals::KnownCheckpoints known_checkpoints(const eventlog::Log& log,
                                              const Environment& environment,
                                              const std::optional<Path>& directory = std::nullopt);

/// Has the signer give up the checkpoints in all those places that its log contradicts, and
/// rewrites the local refs that held them. Nothing if it contradicts none.
std::optional<approvals::RestoreNotice> accept_restore(approvals::CheckpointSigner& signer,
                                                       const eventlog::Log& log,
                                                       const Environment& environment,
                                                       const Path& directory);

}  // namespace meshledger::landing
