#pragma once

#include <string>

#include "schema/ids.hpp"

namespace meshledger::approvals {

/// The refs through which one ledger's evidence travels. docs/reference/refs.md specifies them.
class LedgerRefs {
 public:
  static constexpr std::string_view shared_root = "refs/meshledger/";
  static constexpr std::string_view fetched_root = "refs/meshledger-fetched/";

  /// As a remote has them, and as the ledger's own clone writes them.
  static LedgerRefs shared(const LedgerId& ledger) { return {shared_root, ledger}; }
  /// A clone's copy of the remote's, which nothing has checked.
  static LedgerRefs fetched(const LedgerId& ledger) { return {fetched_root, ledger}; }

  static std::string shared_name_of(const std::string& fetched_ref) {
    return std::string{shared_root} + fetched_ref.substr(fetched_root.size());
  }

  /// All the others lie beneath this name.
  const std::string& folder() const { return folder_; }
  std::string checkpoints() const { return folder_ + "/checkpoints"; }
  /// These three are folders.
  std::string proofs() const { return folder_ + "/proofs"; }
  std::string changes() const { return folder_ + "/changes"; }
  std::string ballots() const { return folder_ + "/ballots"; }
  /// Keeps a commit on the remote while it waits for a vote.
  std::string change(const std::string& commit) const { return changes() + '/' + commit; }

 private:
  LedgerRefs(std::string_view root, const LedgerId& ledger)
      : folder_{std::string{root} + ledger.str()} {}

  std::string folder_;
};

}  // namespace meshledger::approvals
