#include "approvals/sync/proof_files.hpp"

#include <set>

#include "approvals/checkpoints/checkpoint_chain.hpp"
#include "approvals/proofs/proof.hpp"
#include "approvals/sync/proof_paths.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/reviews/review.hpp"
#include "mesh/testing/rules.hpp"

namespace meshledger::approvals {
namespace {

/// Works out which files some new events change.
class ProofFiles {
 public:
  /// Both must outlive this object.
  ProofFiles(CheckpointSigner& checkpoint_signer, const Repository& repository)
      : checkpoint_signer_{checkpoint_signer},
        history_{checkpoint_signer.log()},
        repository_{repository} {}

  git::RefStore::Files since(Position start) && {
    for (auto event = history_.event_at(start); event;
         event = history_.event_at(event->position.next()))
      std::visit([&](const auto& body) { take(body, event->position); }, event->body);
    return std::move(files_);
  }

 private:
  bool is_published(const CouncilOpened& terms) const {
    return is_publishable(terms) && mesh::repository_of(history_, terms) == repository_;
  }
  bool is_published(const TestsRan& run) const {
    return mesh::repository_of(history_, run) == repository_;
  }
  bool is_published(const LandingMoved& move) const {
    return (move.stage == LandingStage::moving || move.stage == LandingStage::landed) &&
           history_.known(mesh::keys::landing(move.landing)).repository == repository_;
  }

  void take(const auto& /*other*/, Position /*position*/) {}
  void take(const CouncilOpened& terms, Position /*position*/) { add_council(terms.council); }
  void take(const BallotCast& ballot, Position /*position*/) { add_council(ballot.council); }
  void take(const CouncilResolved& end, Position /*position*/) { add_council(end.council); }

  void take(const TestsRan& run, Position position) {
    if (!is_published(run)) return;
    add_proof(position, {.test_runs = {position}});
    add_list(proof_paths::list_for_tree(run.tree), mesh::keys::tests_on(run.tree));
  }

  void take(const LandingMoved& move, Position position) {
    if (!move.result || !is_published(move)) return;
    add_proof(position, {.landings = {position}});
    add_commit(*move.result);
  }

  void add_council(const MessageId& id) {
    const auto terms = history_.last(mesh::keys::council(id));
    if (!terms || !terms->change || !councils_.insert(id).second || !is_published(*terms)) return;
    const auto position = terms->position;
    add_proof(position, terms->is_review ? ProofContents{.reviews = {position}}
                                         : ProofContents{.message = id});
    add_commit(terms->change->commit);
    for (const auto& patch : {terms->change->patch, terms->change->last_patch}) {
      add_list(proof_paths::list_for_patch(patch), mesh::keys::councils_on(patch),
               mesh::keys::reviews_on(patch));
    }
  }

  void add_commit(const std::string& id) {
    add_list(proof_paths::list_for_commit(id), mesh::keys::councils_on(id),
             mesh::keys::landings_at(id));
  }

  void add_proof(Position position, const ProofContents& contents) {
    files_[proof_paths::proof(position)] =
        make_proof(checkpoint_signer_, contents, Reading::typed_fields);
  }

  void add_list(const std::string& path, const auto&... keys) {
    if (files_.contains(path)) return;
    std::string lines;
    const auto add = [&](const auto& key) {
      for (const auto& fact : history_.all(key)) {
        if (is_published(fact)) lines += fmt::format("{}\n", fact.position.index);
      }
    };
    (add(keys), ...);
    if (!lines.empty()) files_.emplace(path, std::move(lines));
  }

  CheckpointSigner& checkpoint_signer_;
  mesh::History history_;
  const Repository& repository_;
  std::set<MessageId> councils_;
  git::RefStore::Files files_;
};

/// How much of the log the commit's proofs cover. Nothing if the log has not grown from that, as
/// after a restore.
std::optional<Position> end_published_in(const git::RefStore& store, const git::CommitId& tip,
                                         const CheckpointSigner& checkpoint_signer) {
  const auto earlier = checkpoint_at(store, tip, checkpoint_signer.verifier_key());
  if (!earlier || !earlier->head.starts(checkpoint_signer.log())) return std::nullopt;
  return earlier->head.end;
}

}  // namespace

std::pair<std::string, git::CommitId> publish_proofs(CheckpointSigner& checkpoint_signer,
                                                     const Repository& repository,
                                                     const git::RefStore& store) {
  // Each clone of the ledger's machine has a ref of its own, so that none overwrites another's.
  const auto folder = LedgerRefs::shared(mesh::History{checkpoint_signer.log()}.ledger()).proofs();
  const auto own = store.list(folder);
  const auto ref = own.empty() ? folder + '/' + fresh_uuid() : own.begin()->first;
  const auto start =
      own.empty() ? std::nullopt : end_published_in(store, own.at(ref), checkpoint_signer);
  if (start == checkpoint_signer.log().end()) return *own.begin();

  auto files = ProofFiles{checkpoint_signer, repository}.since(start.value_or(Position{}));
  files.emplace(chain::checkpoint_file, checkpoint_signer.sign());
  const auto tip = store.write(files, start ? std::optional{own.at(ref)} : std::nullopt);
  store.set(ref, tip);
  return {ref, tip};
}

}  // namespace meshledger::approvals
