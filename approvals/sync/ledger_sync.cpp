#include "approvals/sync/ledger_sync.hpp"

#include <set>

#include "approvals/checkpoints/checkpoint_ref.hpp"
#include "approvals/sync/publication.hpp"
#include "mesh/core/scope.hpp"
#include "platform/git/checkout.hpp"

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

/// The councils, in any repository, in which people can still decide on a commit.
std::vector<CouncilOpened> open_proposals(const mesh::Present& present, Time now) {
  std::vector<CouncilOpened> proposals;
  for (const auto& terms : present.all(mesh::keys::open_councils())) {
    if (!terms.change || terms.is_review || mesh::is_moot(present, terms.council)) continue;
    const auto council = mesh::Council::load(present, terms.council);
    if (council && council->tally(now).status == CouncilStatus::open) proposals.push_back(terms);
  }
  return proposals;
}

/// Git deletes a commit some time after its branch.
git::CommitIds those_present(const git::RefStore& store, const git::CommitIds& commits) {
  std::string lines;
  for (const auto& commit : commits) lines += commit + '\n';
  if (lines.empty()) return {};
  return git::lines_in(
      store.git().reading(lines)({"rev-list", "--no-walk", "--ignore-missing", "--stdin"}));
}

struct PlannedPush {
  git::RefStore::Tips wanted;
  git::Git::Words dropped;
  /// They run when the user's own commits leave the machine.
  git::Remote::Hooks hooks = git::Remote::Hooks::skipped;
  Publication publication;

  PlannedPush(CheckpointSigner& checkpoint_signer, const Repository& repository,
              const git::RefStore& store, Time now)
      : publication{.end = checkpoint_signer.log().end()} {
    const mesh::Present present{checkpoint_signer.log()};
    const auto shared = LedgerRefs::shared(present.ledger());
    wanted.emplace(shared.checkpoints(), keep_checkpoint(checkpoint_signer, store));
    wanted.insert(publish_proofs(checkpoint_signer, repository, store));

    std::set<std::string> awaited;
    git::CommitIds own;
    for (const auto& terms : open_proposals(present, now)) {
      const auto commit = terms.change.value_or(Change{}).commit;
      awaited.insert(shared.change(commit));
      if (mesh::repository_of(present, terms) != repository) continue;
      const bool is_shown = is_publishable(terms);
      (is_shown ? publication.proposals : publication.withheld).push_back(terms.council);
      if (is_shown) own.push_back(commit);
    }

    const auto fetched = LedgerRefs::fetched(present.ledger());
    const auto earlier = store.list(fetched.changes());
    for (const auto& commit : those_present(store, own)) {
      wanted.emplace(shared.change(commit), commit);
      if (!earlier.contains(fetched.change(commit))) hooks = git::Remote::Hooks::run;
    }
    for (const auto& tip : earlier) {
      if (auto ref = LedgerRefs::shared_name_of(tip.first); !awaited.contains(ref))
        dropped.push_back(std::move(ref));
    }
  }
};

}  // namespace

BallotIntake BallotIntake::of(const eventlog::Log& log, const Exchange& exchange,
                              const Cast& cast) {
  auto [readable, refused] =
      PushedBallots::in(exchange.store(), mesh::History{log.read()}.ledger());
  BallotIntake intake{.refused = std::move(refused)};
  for (auto& pushed : readable) {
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

Publication publish(const eventlog::Log& log, const Path& keys, const Repository& repository,
                    const Exchange& exchange, const git::Git::Words& settled) {
  // The signer is gone before the push, which may take long, and would keep others from signing.
  auto push = [&] {
    CheckpointSigner checkpoint_signer{keys, log};
    return PlannedPush{checkpoint_signer, repository, exchange.store(), log.now()};
  }();
  exchange.push(push.wanted, git::concatenated({push.dropped, settled}), push.hooks);
  return std::move(push.publication);
}

}  // namespace meshledger::approvals
