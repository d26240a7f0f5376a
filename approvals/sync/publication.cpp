#include "approvals/sync/publication.hpp"

#include <set>

#include "approvals/checkpoints/checkpoint_ref.hpp"
#include "approvals/sync/proof_files.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/councils/council.hpp"
#include "platform/git/checkout.hpp"

namespace meshledger::approvals {
namespace {

/// A council in which people can still decide on a commit.
struct OpenProposal {
  MessageId council;
  git::CommitId commit;
  bool is_of_repository = false;
  bool is_publishable = false;
};

std::vector<OpenProposal> open_proposals(const mesh::Present& present, const Repository& repository,
                                         Time now) {
  std::vector<OpenProposal> proposals;
  for (const auto& terms : present.all(mesh::keys::open_councils())) {
    if (!terms.change || terms.is_review || mesh::is_moot(present, terms.council)) continue;
    const auto council = mesh::Council::load(present, terms.council);
    if (!council || council->tally(now).status != CouncilStatus::open) continue;
    proposals.push_back({.council = terms.council,
                         .commit = terms.change->commit,
                         .is_of_repository = mesh::repository_of(present, terms) == repository,
                         .is_publishable = approvals::is_publishable(terms)});
  }
  return proposals;
}

/// Takes out the repository's proposals whose commits have been discarded, amended or deleted.
/// Their authors would not expect those to leave the machine.
void drop_abandoned(std::vector<OpenProposal>& proposals, const git::RefStore& store) {
  std::string lines;
  for (const auto& each : proposals) lines += each.is_of_repository ? each.commit + '\n' : "";
  if (lines.empty()) return;
  const auto list = [git = store.git().reading(lines)](const git::Git::Words& more) {
    const auto ids =
        git::lines_in(git(git::concatenated({{"rev-list", "--ignore-missing", "--stdin"}, more})));
    return std::set<git::CommitId>{ids.begin(), ids.end()};
  };
  const auto present = list({"--no-walk"});
  const auto unreachable = list({"--not", "--exclude=refs/meshledger-discarded/*",
                                 fmt::format("--exclude={}*", LedgerRefs::fetched_root), "--all"});
  std::erase_if(proposals, [&](const OpenProposal& each) {
    return each.is_of_repository &&
           (!present.contains(each.commit) || unreachable.contains(each.commit));
  });
}

/// What is read of the log while the signer lives, which keeps others from signing.
struct SignedState {
  LedgerId ledger;
  Position end;
  git::RefStore::Tips evidence;
  std::vector<OpenProposal> proposals;
};

SignedState sign_state(const eventlog::Log& log, const Path& keys, const Repository& repository,
                       const git::RefStore& store) {
  CheckpointSigner checkpoint_signer{keys, log};
  const mesh::Present present{checkpoint_signer.log()};
  const auto ledger = present.ledger();
  return {.ledger = ledger,
          .end = present.end(),
          .evidence = {{LedgerRefs::shared(ledger).checkpoints(),
                        keep_checkpoint(checkpoint_signer, store)},
                       publish_proofs(checkpoint_signer, repository, store)},
          .proposals = open_proposals(present, repository, log.now())};
}

/// The remote's refs to commits that wait for no vote any more, in any repository.
git::Git::Words stale_changes(const SignedState& state, const git::RefStore& store) {
  const auto fetched = LedgerRefs::fetched(state.ledger);
  auto stale = store.list(fetched.changes());
  for (const auto& each : state.proposals) stale.erase(fetched.change(each.commit));
  git::Git::Words refs;
  for (const auto& tip : stale) refs.push_back(LedgerRefs::shared_name_of(tip.first));
  return refs;
}

}  // namespace

Publication publish(const eventlog::Log& log, const Path& keys, const Repository& repository,
                    const Exchange& exchange, const git::Git::Words& settled) {
  const auto& store = exchange.store();
  auto state = sign_state(log, keys, repository, store);
  drop_abandoned(state.proposals, store);
  exchange.push(state.evidence, git::concatenated({stale_changes(state, store), settled}),
                git::Remote::Hooks::skipped);

  Publication publication{.end = state.end};
  const auto pushed = store.list(LedgerRefs::fetched(state.ledger).changes());
  for (const auto& [council, commit, is_of_repository, is_shown] : state.proposals) {
    if (!is_of_repository) continue;
    if (!is_shown) {
      publication.withheld[council] =
          "an earlier release stored a local path in it; propose the change again";
      continue;
    }
    try {
      const auto ref = pushed.find(LedgerRefs::fetched(state.ledger).change(commit));
      if (ref == pushed.end() || ref->second != commit)
        exchange.push({{LedgerRefs::shared(state.ledger).change(commit), commit}}, {},
                      git::Remote::Hooks::all);
      publication.proposals.push_back(council);
    } catch (const git::GitError& failure) {
      publication.withheld[council] = failure.what();
    }
  }
  return publication;
}

}  // namespace meshledger::approvals
