#include "approvals/sync/published_evidence.hpp"

#include <sstream>

#include "approvals/sync/proof_paths.hpp"
#include "approvals/sync/pushed_ballots.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {

PublishedEvidence::PublishedEvidence(const git::RefStore& store, const Witness& witness,
                                     VerifierKey key, Time now, Warn warn)
    : store_{store}, witness_{witness}, key_{std::move(key)}, now_{now}, warn_{std::move(warn)} {
  for (const auto& tip : store_.list(LedgerRefs::fetched(key_.ledger()).proofs()))
    tips_.insert(tip.second);
}

std::vector<CouncilEvidence> PublishedEvidence::proposals() const {
  std::set<git::CommitId> commits;
  std::vector<std::string> lists;
  for (const auto& tip : store_.list(LedgerRefs::fetched(ledger()).changes())) {
    if (commits.insert(tip.second).second)
      lists.push_back(proof_paths::list_for_commit(tip.second));
  }
  const auto& proofs = with(lists);
  std::map<MessageId, CouncilEvidence> latest;
  for (const auto& commit : commits) {
    const auto councils = proofs.on_commit(commit);
    if (councils.empty()) continue;
    const auto& last = *std::ranges::max_element(councils, {}, &ChangeCouncil::position);
    if (auto evidence = proofs.council_evidence_of(last))
      latest.emplace(last.council, std::move(*evidence));
  }
  add_pushed_ballots(latest);
  std::vector<CouncilEvidence> found;
  found.reserve(latest.size());
  for (auto& entry : latest) found.push_back(std::move(entry.second));
  std::ranges::sort(found, {},
                    [](const CouncilEvidence& each) { return each.events.front().position; });
  return found;
}

std::vector<ChangeCouncil> PublishedEvidence::on_commit(std::string_view commit) const {
  return with({proof_paths::list_for_commit(commit)}).on_commit(commit);
}

std::vector<ChangeCouncil> PublishedEvidence::on_patch(const Digest& patch) const {
  return with({proof_paths::list_for_patch(patch)}).on_patch(patch);
}

Outcome<CouncilEvidence> PublishedEvidence::council_evidence_of(
    const ChangeCouncil& change_council) const {
  return proofs_.council_evidence_of(change_council);
}

std::vector<CouncilEvidence> PublishedEvidence::reviews_on(const Digest& patch) const {
  return with({proof_paths::list_for_patch(patch)}).reviews_on(patch);
}

TestRuns PublishedEvidence::test_runs_on(std::string_view tree) const {
  return with({proof_paths::list_for_tree(tree)}).test_runs_on(tree);
}

LandingMoves PublishedEvidence::landings_at(std::string_view commit) const {
  return with({proof_paths::list_for_commit(commit)}).landings_at(commit);
}

const ProofEvidenceSource& PublishedEvidence::with(const std::vector<std::string>& lists) const {
  const auto names = proofs_named_in(lists);
  const auto texts = store_.read(names, limits::proof_bytes);
  std::vector<Proven> valid;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (auto proven = check(names[index], texts[index])) valid.push_back(*std::move(proven));
  }
  // Anyone can publish an old proof again, which shows a council that has ended as still open.
  std::ranges::sort(valid, std::greater{}, [](const Proven& each) { return each.checkpoint.end; });
  for (const auto& proven : valid) {
    if (!proven.evidence || councils_read_.insert(proven.evidence->message().message).second)
      proofs_.add(proven);
  }
  return proofs_;
}

git::Git::Words PublishedEvidence::proofs_named_in(const std::vector<std::string>& lists) const {
  git::Git::Words unread;
  for (const auto& tip : tips_) {
    for (const auto& list : lists) {
      if (auto name = fmt::format("{}:{}", tip, list); names_read_.insert(name).second)
        unread.push_back(std::move(name));
    }
  }
  git::Git::Words proofs;
  for (auto list = unread.begin(); const auto& text : store_.read(unread, limits::note_bytes)) {
    const auto tip = list->substr(0, list->find(':'));
    ++list;
    std::istringstream lines{text.value_or("")};
    for (Position position; lines >> position.index;) {
      auto name = fmt::format("{}:{}", tip, proof_paths::proof(position));
      if (names_read_.insert(name).second) proofs.push_back(std::move(name));
    }
  }
  return proofs;
}

std::optional<Proven> PublishedEvidence::check(const std::string& name,
                                               const std::optional<std::string>& text) const {
  std::string fault = "its checkpoint is not in the history that this clone has witnessed";
  try {
    auto proven = check_proof(text.value_or(""), key_);
    if (proven && witness_.has_seen(proven->checkpoint)) return std::move(*proven);
    if (!proven) fault = proven.refusal().message;
  } catch (const std::invalid_argument& malformed) {
    fault = text ? malformed.what() : "it is missing, or too large";
  }
  warn_(fmt::format("the published proof {} is ignored: {}", name, fault));
  return std::nullopt;
}

void PublishedEvidence::add_pushed_ballots(std::map<MessageId, CouncilEvidence>& councils) const {
  const auto find_council = [&](const MessageId& id) {
    return councils.contains(id) ? councils.at(id).council : std::nullopt;
  };
  auto [genuine, refused] = PushedBallots::in(store_, ledger(), find_council, now_);
  for (const auto& pushed : genuine) {
    if (const auto refusal = add_ballot(councils.at(pushed.ballot.council), ledger(), pushed, now_))
      refused.push_back({.ref = pushed.ref, .reason = refusal->message});
  }
  warn_of(refused, warn_);
}

}  // namespace meshledger::approvals
