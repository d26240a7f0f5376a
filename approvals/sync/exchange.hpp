#pragma once

#include <span>

#include "approvals/sync/refs.hpp"
#include "platform/git/ref_store.hpp"
#include "platform/git/remote.hpp"

namespace meshledger::approvals {

/// Carries evidence between a clone and a remote, and checks none of it. A clone has one exchange
/// at a time, so that an older push never overtakes a newer one.
class Exchange {
 public:
  /// Waits for any other exchange of the clone to end.
  Exchange(const Path& directory, const Environment& environment, git::Remote remote);

  const git::RefStore& store() const { return store_; }
  const git::Remote& remote() const { return remote_; }

  /// Copies every ledger's refs to `LedgerRefs::fetched`. Also updates the clone's remote-tracking
  /// branch of this name, if it has one.
  void fetch(const std::optional<std::string>& branch = std::nullopt) const;

  /// Makes the remote's refs point to what is `wanted`, and deletes the `dropped` ones. It goes by
  /// the last fetch, and so reaches the remote only if something differs.
  void push(const git::RefStore::Tips& wanted, const git::Git::Words& dropped,
            git::Remote::Hooks hooks) const;

 private:
  void push_in_parts(std::span<const std::string> refspecs, git::Remote::Hooks hooks) const;

  FileLock lock_;
  git::RefStore store_;
  git::Remote remote_;
};

}  // namespace meshledger::approvals
