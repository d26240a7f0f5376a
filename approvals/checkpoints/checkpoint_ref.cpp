#include "approvals/checkpoints/checkpoint_ref.hpp"

#include <span>

#include "approvals/checkpoints/checkpoint_chain.hpp"
#include "approvals/sync/refs.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

struct ChainTip {
  git::CommitId commit;
  TreeHead head;
};

class ChainWriter {
 public:
  ChainWriter(CheckpointSigner& signer, const git::RefStore& store)
      : signer_{signer}, store_{store}, key_{signer.verifier_key()} {}

  git::CommitId bring_up_to_date() {
    signer_.require_no_fork();
    const auto ref = LedgerRefs::shared(key_.ledger()).checkpoints();
    const auto local = tip_in_log(ref);
    const auto mirror = LedgerRefs::fetched(key_.ledger()).checkpoints();
    const auto fetched = tip_in_log(mirror);
    const bool has_inherited = inherit(local ? TreeHeads{} : heads_by_other_key(ref),
                                       fetched ? TreeHeads{} : heads_by_other_key(mirror));
    const bool was_local_known = learn_from(local);
    const bool was_fetched_known = learn_from(fetched);
    signer_.sign();

    // What was just learnt belongs in the middle of the chain, which is then written afresh.
    const auto tip =
        extend(was_local_known && was_fetched_known && !has_inherited ? local : std::nullopt);
    if (!local || local->commit != tip) store_.set(ref, tip);
    return tip;
  }

 private:
  /// Nothing if the ref is absent, holds junk, or holds what a restore gave up.
  std::optional<ChainTip> tip_in_log(const std::string& ref) const {
    const auto commit = store_.tip_of(ref);
    const auto found = commit ? checkpoint_at(store_, *commit, key_) : std::nullopt;
    if (!commit || !found) return std::nullopt;
    if (found->head.starts(signer_.log())) return ChainTip{.commit = *commit, .head = found->head};
    if (signer_.journal().abandoned().has(found->head)) return std::nullopt;
    throw CheckpointConflict{found->head, signer_.log(), "the checkpoint in " + ref};
  }

  /// The journal lacks a chain's heads if only the key was brought to this machine, or the folder
  /// of keys was restored. Returns whether it had them.
  bool learn_from(const std::optional<ChainTip>& tip) const {
    if (!tip || signer_.journal().heads().has(tip->head)) return true;
    signer_.recall(CheckpointChain::read(store_, key_, tip->commit).all_heads());
    return false;
  }

  TreeHeads heads_by_other_key(const std::string& ref) const {
    const auto key = key_claimed_at(store_, ref);
    const auto tip = key && key->key != key_.key ? store_.tip_of(ref) : std::nullopt;
    return key && tip ? CheckpointChain::read(store_, *key, *tip).all_heads() : TreeHeads{};
  }

  /// Witnesses hold a new key to what the old one signed. Anyone may have pushed the `fetched`
  /// heads, so those count only where the log bears them out. Returns whether any was new.
  bool inherit(TreeHeads own, const TreeHeads& fetched) const {
    for (const auto& head : fetched) {
      if (head.starts(signer_.log())) own.insert(head);
    }
    std::erase_if(own,
                  [this](const TreeHead& head) { return signer_.journal().heads().has(head); });
    if (own.empty()) return false;
    signer_.recall(std::move(own));
    return true;
  }

  git::CommitId extend(const std::optional<ChainTip>& base) const {
    std::vector<TreeHead> heads;
    for (const auto& head : signer_.journal().heads().from(base ? base->head.end : Position{})) {
      if (head.starts(signer_.log())) heads.push_back(head);
    }
    auto tip = base ? std::optional{base->commit} : std::nullopt;
    if (tip && heads.size() == 1 && has_all_restores(*tip)) return *tip;

    // Each commit's last head is the first of the next.
    for (std::span rest{heads};; rest = rest.subspan(chain::proofs_per_commit)) {
      const auto count = std::min(rest.size(), chain::proofs_per_commit + 1);
      tip = store_.write(files_for(rest.first(count)), tip);
      if (count == rest.size()) return *tip;
    }
  }

  bool has_all_restores(const git::CommitId& commit) const {
    const auto restores = signer_.journal().restores();
    return restores.empty() ||
           store_.read(commit, chain::restores_file, limits::note_bytes) == restores;
  }

  /// The checkpoint of the last head, with a proof for each of the others.
  git::RefStore::Files files_for(std::span<const TreeHead> heads) const {
    std::string proofs;
    for (const auto& earlier : heads.first(heads.size() - 1))
      proofs += consistency_line(signer_.log(), earlier, heads.back().end);
    git::RefStore::Files files{{chain::checkpoint_file, signer_.sign_again(heads.back())},
                               {chain::consistency_file, proofs},
                               {chain::key_file, key_.text() + '\n'}};
    if (auto restores = signer_.journal().restores(); !restores.empty())
      files.emplace(chain::restores_file, std::move(restores));
    return files;
  }

  CheckpointSigner& signer_;
  const git::RefStore& store_;
  VerifierKey key_;
};

}  // namespace

git::CommitId keep_checkpoint(CheckpointSigner& signer, const git::RefStore& store) {
  return ChainWriter{signer, store}.bring_up_to_date();
}

TreeHeads heads_in_refs(const git::RefStore& store, const VerifierKey& key) {
  TreeHeads heads;
  for (const auto& refs : {LedgerRefs::shared(key.ledger()), LedgerRefs::fetched(key.ledger())}) {
    if (const auto tip = store.tip_of(refs.checkpoints()))
      heads.merge(CheckpointChain::read(store, key, *tip).all_heads());
  }
  return heads;
}

}  // namespace meshledger::approvals
