#pragma once

#include <memory>
#include <optional>

#include "approvals/sync/published_evidence.hpp"
#include "cli/approvals/remote/upstream.hpp"

namespace meshledger::cli {

/// The repository's ledger, for a clone on a machine that does not have it: what it has published
/// on the remote, checked with the key that the policy pins.
class RemoteLedger {
 public:
  /// Goes by the last fetch. Throws CommandRefused if the ledger's history contradicts what this
  /// clone has witnessed.
  RemoteLedger(const CliArguments& args, Upstream upstream, approvals::VerifierKey key);
  RemoteLedger(const RemoteLedger&) = delete;
  RemoteLedger& operator=(const RemoteLedger&) = delete;
  ~RemoteLedger() = default;

  /// Fetches, and opens the ledger of that key. Null if the command should read this machine's
  /// ledger instead: because that is the one, or because the other has published nothing.
  static std::unique_ptr<RemoteLedger> with_key(const CliArguments& args,
                                                const std::optional<approvals::VerifierKey>& key);
  /// The same for the key in the target's policy, as the remote has that now.
  static std::unique_ptr<RemoteLedger> of_target(const CliArguments& args);

  const Upstream& upstream() const { return upstream_; }
  const approvals::VerifierKey& key() const { return key_; }
  const approvals::Witness& witness() const { return witness_; }
  const approvals::PublishedEvidence& evidence() const { return evidence_; }

 private:
  Upstream upstream_;
  approvals::VerifierKey key_;
  git::RefStore store_;
  approvals::Witness witness_;
  approvals::PublishedEvidence evidence_;
};

/// The id of this machine's ledger, if it has one.
std::optional<LedgerId> own_ledger_of(const CliArguments& args);
/// Whether that ledger is the repository's: it is there, and the pinned `key` is of no other.
bool speaks_for(const std::optional<LedgerId>& own,
                const std::optional<approvals::VerifierKey>& key);
/// A policy with a mistake pins no ledger. This throws if the machine has none of its `own` to go
/// on with, and otherwise warns.
void report_policy_fault(const landing::PushedTarget& target, const std::optional<LedgerId>& own);

}  // namespace meshledger::cli
