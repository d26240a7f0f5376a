#include "approvals/checkpoints/checkpoint_signer.hpp"

namespace meshledger::approvals {
namespace {

LedgerId ledger_of(const eventlog::Log& log) {
  const auto first = log.read().event({0}, Reading::typed_fields);
  const auto* created = std::get_if<LedgerCreated>(&first.body);
  // The key's file refuses an empty id as a sign of damage.
  return created == nullptr ? LedgerId{} : created->ledger;
}

}  // namespace

CheckpointSigner::CheckpointSigner(const Path& keys, const eventlog::Log& log)
    : origin_{Checkpoint::origin_of(ledger_of(log))},
      file_{keys, log.folder(), ledger_of(log)},
      log_{log.read()} {
  if (file_.note().empty()) return;
  try {
    last_ = verifier_key().open(file_.note());
  } catch (const std::invalid_argument&) {
    file_.reject_as_damaged();
  }
  if (!last_) file_.reject_as_damaged();
}

std::string CheckpointSigner::sign() {
  const auto start = last_ ? last_->end : Position{};
  if (start > log_.end()) {
    throw CheckpointConflict{fmt::format(
        "the last checkpoint covers {} events, but the log now has {}, so the log was "
        "cut or restored from a backup, or a copy of it was signed; run `meshledger verify`",
        start.index, log_.end().index)};
  }
  auto tree = log_.frontier(start);
  if (last_ && tree.root() != last_->root) {
    throw CheckpointConflict{
        fmt::format("the first {} events are not those of the last checkpoint, so the log was "
                    "rewritten or replaced, or a copy of it was signed; run `meshledger verify`",
                    start.index)};
  }
  tree.grow(log_.end().index, log_.subtrees());
  if (tree.root() != log_.root(log_.end()))
    throw CheckpointConflict{
        "the log's hashes do not follow from the last checkpoint, so the log was damaged or "
        "edited; run `meshledger verify`"};

  last_ = {.origin = origin_, .end = log_.end(), .root = tree.root()};
  auto note = last_->signed_with(file_.key());
  if (start != log_.end()) file_.keep(note);
  return note;
}

}  // namespace meshledger::approvals
