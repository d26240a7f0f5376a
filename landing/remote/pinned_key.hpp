#pragma once

#include <optional>

#include "approvals/checkpoints/checkpoint.hpp"
#include "eventlog/log.hpp"
#include "platform/git/refs.hpp"
#include "platform/os/reporting.hpp"

/// Which ledger a repository's other clones believe.
namespace meshledger::landing {

/// The target as the remote has it, or else the local one. Nothing outside a repository.
std::optional<git::Branch> pushed_target_of(const Path& directory, const Environment& environment);

/// The `ledger_key` in the policy there. It warns of a policy with a mistake, which pins nothing.
std::optional<approvals::VerifierKey> pinned_key_of(const Path& directory,
                                                    const Environment& environment,
                                                    const Warn& warn);

/// Whether the policy pins another ledger, so that nobody would read what this one published.
/// Throws if it pins another machine's key of this ledger, as on most hosts of a cluster:
/// checkpoints from here would replace the ones that clones can check.
bool pins_another_ledger(const eventlog::Log& log, const Path& directory,
                         const Environment& environment);

}  // namespace meshledger::landing
