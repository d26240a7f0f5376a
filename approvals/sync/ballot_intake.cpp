#include "approvals/sync/ballot_intake.hpp"

namespace meshledger::approvals {
namespace {

std::optional<Refusal> check_pushed(const eventlog::Log& log, const PushedBallot& pushed) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  const auto council = mesh::Council::load(history, pushed.ballot.council);
  if (!council) return refuse(Refusal::unknown_council, "it is for no council of this ledger");
  const auto pin = pushed.check(history.ledger(), *council, log.now());
  return pin ? std::nullopt : std::optional{pin.refusal()};
}

}  // namespace

BallotIntake BallotIntake::of(const eventlog::Log& log, const Exchange& exchange,
                              const Cast& cast) {
  const auto find_council = [&log](const MessageId& id) {
    return mesh::Council::load(mesh::History{log.read()}, id);
  };
  const auto ledger = mesh::History{log.read()}.ledger();
  auto [genuine, refused] = PushedBallots::in(exchange.store(), ledger, find_council, log.now());
  BallotIntake intake{.refused = std::move(refused)};
  for (auto& pushed : genuine) {
    const auto& ballot = pushed.ballot;
    auto refusal = check_pushed(log, pushed);
    if (!refusal) {
      refusal = cast({.council = ballot.council,
                      .voter = ballot.vote.voter,
                      .approve = ballot.vote.approve,
                      .note = ballot.note,
                      .signature = pushed.seal.signature},
                     pushed.seal.key);
    }
    if (refusal) {
      intake.refused.push_back({.ref = pushed.ref, .reason = refusal->message});
    } else {
      intake.cast.push_back(std::move(pushed));
    }
  }
  return intake;
}

git::Git::Words BallotIntake::cast_refs() const {
  git::Git::Words refs;
  std::ranges::transform(cast, std::back_inserter(refs), &PushedBallot::ref);
  return refs;
}

git::Git::Words BallotIntake::all_refs() const {
  auto refs = cast_refs();
  std::ranges::transform(refused, std::back_inserter(refs), &RefusedBallot::ref);
  return refs;
}

}  // namespace meshledger::approvals
