#pragma once

#include <functional>

#include "eventlog/log.hpp"

namespace meshledger::eventlog {

/// Makes a log in `folder` from records that exist, its event 0 among them. It calls `next` until
/// that has no more.
void assemble(const Path& folder, const Indexer& indexer,
              const std::function<std::optional<std::string>()>& next);

/// A log that is made apart, and takes its place in a ledger's folder whole or not at all.
class Draft {
 public:
  /// `ledger` need not exist, and is not touched yet.
  explicit Draft(const Path& ledger);

  const Path& folder() const { return folder_.path(); }
  Path file() const { return Log::file_in(folder()); }

  /// Throws if the ledger has a log by now.
  void publish() const;
  /// In place of that ledger's log, which must be claimed, and then only closed.
  void replace(const Log& claimed) const;

 private:
  Path ledger_;
  TemporaryFolder folder_;
};

/// Gives a log a new file of just what it stores, so that nothing is left in free pages. From then
/// on it is only to be closed.
void rewrite(const Log& claimed, const Progress& progress);

}  // namespace meshledger::eventlog
