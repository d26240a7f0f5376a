#pragma once

#include <functional>
#include <vector>

#include "approvals/sync/exchange.hpp"
#include "approvals/sync/pushed_ballots.hpp"
#include "eventlog/log.hpp"
#include "mesh/councils/rules.hpp"

/// The ledger's side of a sync. Both steps go by the exchange's last fetch.
namespace meshledger::approvals {

struct BallotIntake {
  using Cast = std::function<std::optional<Refusal>(const mesh::CastVote&, const Signer&)>;

  std::vector<PushedBallot> cast{};
  std::vector<RefusedBallot> refused{};

  /// Has each valid ballot cast, one at a time. No ballot that is refused holds up another.
  static BallotIntake of(const eventlog::Log& log, const Exchange& exchange, const Cast& cast);

  git::Git::Words cast_refs() const;
  git::Git::Words all_refs() const;
};

struct Publication {
  /// The events that the published checkpoint covers.
  Position end;
  /// The open councils that reviewers can now see, and those of format 1, which they cannot.
  std::vector<MessageId> proposals{};
  std::vector<MessageId> withheld{};
};

/// Pushes a checkpoint, the repository's proofs, and the commits that wait for a vote. Deletes the
/// `settled` ballots from the remote. `keys` is the folder of keys.
Publication publish(const eventlog::Log& log, const Path& keys, const Repository& repository,
                    const Exchange& exchange, const git::Git::Words& settled = {});

}  // namespace meshledger::approvals
