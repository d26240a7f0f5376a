#include "approvals/proofs/proof_contents.hpp"

#include "mesh/reviews/review.hpp"
#include "mesh/revisions/rules.hpp"
#include "mesh/testing/rules.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

/// Follows the log's index from a change to its evidence, and to the landings that took it up.
class EvidenceGatherer {
 public:
  explicit EvidenceGatherer(const mesh::History& history) : history_{history} {}

  /// `message` is the one to prove. Without one, it is the latest council that was met.
  ProofContents finish(const std::optional<MessageId>& message) {
    contents_.message = message || !council_ ? message : council_->council;
    return std::move(contents_);
  }

  void add_change(const Change& change) {
    add_commit(change.commit, change.tree);
    add_patch(change.patch, change.origin);
  }

  void add_commit(const std::string& commit, const std::string& tree) {
    add_tree(tree);
    if (!commits_.insert(commit).second) return;
    for (const auto& terms : history_.all(mesh::keys::councils_on(commit))) add_council(terms);
    add_landings(mesh::keys::landings_at(commit));
    add_landings(mesh::keys::landings_of_change(commit));
    add_landings(mesh::keys::landings_of(commit));
    for (const auto& ending : history_.all(mesh::keys::endings_at(commit))) {
      const auto agent = history_.known(mesh::keys::attempt(ending.attempt)).agent;
      add_landings(mesh::keys::landings_by(agent));
    }
  }

  /// The same patch in a repository with another `origin` is no business of this proof's reader.
  void add_patch(const Digest& patch, const std::string& origin) {
    const auto is_on_it = [&](const CouncilOpened& terms) {
      return terms.change && terms.change->patch == patch && terms.change->origin == origin;
    };
    for (const auto& terms : history_.all(mesh::keys::reviews_on(patch))) {
      if (is_on_it(terms)) contents_.reviews.insert(terms.position);
    }
    if (const auto terms = history_.last_that(mesh::keys::councils_on(patch), is_on_it))
      add_council(*terms);
  }

  template <class Kind>
  void add_landings(const mesh::Key<Kind>& key) {
    for (const auto& event : history_.all(key)) add_landing(event.landing);
  }

  void add_landing(const LandingId& id) {
    if (!landings_.insert(id).second) return;
    for (const auto& move : history_.all(mesh::keys::landing_moves(id))) {
      const bool has_moved =
          move.stage == LandingStage::moving || move.stage == LandingStage::landed;
      if (has_moved) contents_.landings.insert(move.position);
      // What an earlier move prepared, and a revision then replaced, is not this change.
      if (has_moved || history_.known(mesh::keys::landing_moves(id)).position == move.position)
        add_prepared(move);
    }
  }

 private:
  void add_prepared(const LandingMoved& move) {
    if (move.change) add_change(*move.change);
    add_test_run(move.tests);
    // The author's own commit has another tree, if the target has moved since it began.
    for (const auto& author : move.authors) {
      if (const auto ending = history_.last(mesh::keys::endings_at(author.commit)))
        add_test_run(ending->tests);
    }
  }

  void add_test_run(const std::optional<TestRunId>& id) {
    if (const auto run = id ? history_.last(mesh::keys::test_run(*id)) : std::nullopt)
      add_tree(run->tree);
  }

  void add_tree(const std::string& tree) {
    for (const auto position : history_.positions(mesh::keys::tests_on(tree)))
      contents_.test_runs.insert(position);
  }

  void add_council(const mesh::Fact<CouncilOpened>& terms) {
    if (!council_ || council_->position < terms.position) council_ = terms;
  }

  const mesh::History& history_;
  ProofContents contents_;
  std::optional<mesh::Fact<CouncilOpened>> council_;
  std::set<std::string> commits_;
  std::set<LandingId> landings_;
};

/// Adds the patches that the change up to `tip` may have: from where it left `target`, and of its
/// last few commits.
void gather_patches(EvidenceGatherer& gatherer, const git::Commits& commits,
                    const git::CommitId& tip, const std::optional<git::CommitId>& target) {
  std::set<std::optional<git::CommitId>> starts;
  const auto end = commits.first_parent_of(tip, limits::regrouped_commits);
  for (const auto& each : commits.first_parents(tip, end ? git::CommitIds{*end} : git::CommitIds{}))
    starts.insert(each.parent());
  if (const auto fork = target ? commits.merge_base(*target, tip) : std::nullopt)
    starts.insert(fork);
  const auto origin = commits.root_of(tip);
  for (const auto& start : starts) gatherer.add_patch(commits.patch(start, tip), origin);
}

}  // namespace

ProofContents ProofContents::of(const mesh::History& history, const MessageId& message) {
  EvidenceGatherer gatherer{history};
  if (const auto terms = history.last(mesh::keys::council(message)); terms && terms->change) {
    gatherer.add_change(*terms->change);
    gatherer.add_landings(mesh::keys::landing_waits(message.str()));
  }
  return gatherer.finish(message);
}

ProofContents ProofContents::of(const mesh::History& history, const mesh::Landing& landing) {
  EvidenceGatherer gatherer{history};
  gatherer.add_landing(landing.id());
  return gatherer.finish(landing.state.council);
}

ProofContents ProofContents::of(const mesh::History& history, const git::Commits& commits,
                                const git::CommitId& commit) {
  EvidenceGatherer gatherer{history};
  const auto tip = commits.commit(commit);
  gatherer.add_commit(tip.id, tip.tree);
  if (const auto move = history.last(mesh::keys::landings_at(commit)))
    return gatherer.finish(move->council);

  const auto main = commits.refs().main_branch();
  gather_patches(gatherer, commits, tip.id,
                 main ? std::optional{commits.refs().resolve(main->ref)} : std::nullopt);
  if (tip.parents.size() == 2) {
    const auto side = commits.commit(tip.parents.back());
    gatherer.add_commit(side.id, side.tree);
    gather_patches(gatherer, commits, side.id, tip.parent());
  }
  return gatherer.finish(std::nullopt);
}

}  // namespace meshledger::approvals
