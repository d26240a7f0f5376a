#pragma once

#include <functional>
#include <vector>

#include "approvals/sync/exchange.hpp"
#include "approvals/sync/pushed_ballots.hpp"
#include "eventlog/log.hpp"
#include "mesh/councils/rules.hpp"

namespace meshledger::approvals {

/// What the ledger has made of the ballots in the exchange's last fetch.
struct BallotIntake {
  using Cast = std::function<std::optional<Refusal>(const mesh::CastVote&, const Signer&)>;

  std::vector<PushedBallot> cast{};
  std::vector<RefusedBallot> refused{};

  /// Has each valid ballot cast, one at a time. No ballot that is refused holds up another.
  static BallotIntake of(const eventlog::Log& log, const Exchange& exchange, const Cast& cast);

  git::Git::Words cast_refs() const;
  git::Git::Words all_refs() const;
};

}  // namespace meshledger::approvals
