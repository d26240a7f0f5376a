#include "approvals/checkpoints/checkpoint_signer.hpp"

namespace meshledger::approvals {
namespace {

constexpr std::string_view conflict_advice =
    "or a copy of it was signed; run `meshledger verify`. If you restored a backup on purpose, run "
    "`meshledger checkpoint --after-restore`";

std::string conflict_between(const TreeHead& head, const eventlog::Snapshot& log,
                             std::string_view which) {
  if (head.end > log.end()) {
    return fmt::format(
        "{} covers {} events, but the log now has {}, so the log was cut or restored from a "
        "backup, {}",
        which, head.end.index, log.end().index, conflict_advice);
  }
  return fmt::format(
      "the first {} events are not those of {}, so the log was rewritten or replaced, {}",
      head.end.index, which, conflict_advice);
}

TreeHead head_of(const eventlog::Snapshot& log) {
  return {.end = log.end(), .root = log.root(log.end())};
}

[[noreturn]] void reject_hashes() {
  throw CheckpointConflict{
      "the log's hashes do not follow from the last checkpoint, so the log was damaged or edited; "
      "run `meshledger verify`"};
}

}  // namespace

CheckpointConflict::CheckpointConflict(const TreeHead& head, const eventlog::Snapshot& log,
                                       std::string_view which)
    : std::runtime_error{conflict_between(head, log, which)} {}

CheckpointSigner::CheckpointSigner(const Path& keys, const eventlog::Log& log)
    : log_{log},
      origin_{Checkpoint::origin_of(ledger_id_of(log))},
      file_{keys, log.folder(), ledger_id_of(log)},
      journal_{keys, ledger_id_of(log)},
      snapshot_{log.read()} {
  if (file_.note().empty()) return;
  last_ = verifier_key().try_to_open(file_.note());
  if (!last_) file_.reject_as_damaged();
}

void CheckpointSigner::require_no_fork() const {
  const auto original = journal_.original_without(head_of(snapshot_), log_);
  if (!original) return;
  throw CheckpointConflict{fmt::format(
      "this is a copy of the ledger in {}, with events of its own, and one key signs only one "
      "history. If it has taken that one's place, run `meshledger checkpoint --after-restore`. "
      "To experiment with it, set MESHLEDGER_KEY_DIR to another folder",
      original->string())};
}

std::string CheckpointSigner::sign() {
  require_no_fork();
  return sign_as_original();
}

std::string CheckpointSigner::sign_as_original() {
  const auto head = checked_head();
  const bool is_new = !last_ || last_->end != head.end;
  recall({head});
  // A new key starts afresh, whatever an earlier one has signed. The notice keeps that in sight.
  if (!last_) abandon_contradicted();

  last_ = {.origin = origin_, .end = head.end, .root = head.root};
  auto note = last_->signed_with(file_.key());
  if (is_new) {
    if (!journal_.original_of(log_)) journal_.follow(log_);
    file_.keep(note);
  }
  return note;
}

TreeHead CheckpointSigner::checked_head() const {
  if (last_ && !last_->head().starts(snapshot_))
    throw CheckpointConflict{last_->head(), snapshot_, "the last checkpoint"};
  auto tree = snapshot_.frontier(last_ ? last_->end : Position{});
  tree.grow(snapshot_.end().index, snapshot_.subtrees());
  const auto head = head_of(snapshot_);
  if (tree.root() != head.root) reject_hashes();
  return head;
}

std::string CheckpointSigner::sign_again(const TreeHead& head) const {
  if (!last_ || head.end > last_->end) reject_hashes();
  const auto size = last_->end.index;
  const auto proof = eventlog::consistency_proof(head.end.index, size, snapshot_.subtrees());
  if (eventlog::root_after(proof, head.root, head.end.index, size) != last_->root) reject_hashes();
  return Checkpoint{.origin = origin_, .end = head.end, .root = head.root}.signed_with(file_.key());
}

void CheckpointSigner::recall(TreeHeads heads) const {
  // Earlier releases kept only the last one.
  if (last_) heads.insert(last_->head());
  create_private_folder(journal_.folder());
  journal_.heads().add(std::move(heads));
}

std::optional<RestoreNotice> CheckpointSigner::accept_restore() {
  recall({});
  const auto notice = abandon_contradicted();
  if (last_ && !last_->head().starts(snapshot_)) last_.reset();
  sign_as_original();
  journal_.follow(log_);
  return notice;
}

std::optional<RestoreNotice> CheckpointSigner::abandon_contradicted() const {
  auto contradicted = journal_.heads().all();
  std::erase_if(contradicted, [this](const TreeHead& head) { return head.starts(snapshot_); });
  auto lost = contradicted;
  for (const auto& head : journal_.abandoned().all()) lost.erase(head);
  // It counts again if an earlier restore was undone.
  if (last_ && contradicted.contains(last_->head())) lost.insert(last_->head());
  if (lost.empty()) return std::nullopt;

  const RestoreNotice notice{
      .time = log_.now(), .abandoned = *lost.rbegin(), .resumed = head_of(snapshot_)};
  journal_.add_restore(notice.signed_with(file_.key()));
  journal_.abandoned().replace(contradicted);
  return notice;
}

}  // namespace meshledger::approvals
