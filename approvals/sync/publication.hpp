#pragma once

#include <map>
#include <string>
#include <vector>

#include "approvals/sync/exchange.hpp"
#include "eventlog/log.hpp"

namespace meshledger::approvals {

struct Publication {
  /// The events that the published checkpoint covers.
  Position end;
  /// The open councils that reviewers can now see.
  std::vector<MessageId> proposals{};
  /// Those that they should see and cannot, each with a clause that says why.
  std::map<MessageId, std::string> withheld{};
};

/// Pushes a checkpoint, the repository's proofs, and the commits that wait for a vote. Deletes the
/// `settled` ballots from the remote. It goes by the exchange's last fetch. `keys` is the folder of
/// keys. A commit that is on no branch any more, or that cannot be pushed, holds up nothing else.
Publication publish(const eventlog::Log& log, const Path& keys, const Repository& repository,
                    const Exchange& exchange, const git::Git::Words& settled = {});

}  // namespace meshledger::approvals
