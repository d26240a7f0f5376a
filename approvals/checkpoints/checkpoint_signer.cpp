#include "approvals/checkpoints/checkpoint_signer.hpp"

#include <fcntl.h>

#include "schema/errors.hpp"
#include "schema/limits.hpp"

namespace meshledger::approvals {
namespace {

/// The id becomes a file name and a line of a note, so only a UUID's characters are accepted.
LedgerId ledger_of(const eventlog::Log& log) {
  const auto first = log.read().event({0}, Reading::typed_fields);
  const auto* created = std::get_if<LedgerCreated>(&first.body);
  if (created == nullptr || created->ledger.str().empty() ||
      created->ledger.str().find_first_not_of("0123456789abcdef-") != std::string::npos) {
    throw DamagedLedger{"the log does not begin with a ledger's id; run `meshledger verify`"};
  }
  return created->ledger;
}

FileLock lock_on(const Path& keys, const eventlog::Log& log) {
  if (is_within(keys, log.folder())) {
    throw std::invalid_argument{
        fmt::format("the folder of keys, {}, lies in the ledger, so whoever can edit the ledger "
                    "could sign it too; set MESHLEDGER_KEY_DIR to another folder",
                    keys.string())};
  }
  create_private_folder((absolute(keys) / "").parent_path());
  return {Descriptor::open(keys, O_RDONLY | O_DIRECTORY), FileLock::Mode::exclusive};
}

}  // namespace

CheckpointSigner::CheckpointSigner(const Path& keys, const eventlog::Log& log)
    : origin_{Checkpoint::origin_of(ledger_of(log))},
      file_{keys / (ledger_of(log).str() + ".key")},
      lock_{lock_on(keys, log)},
      log_{log.read()} {
  if (!exists(file_)) {
    keep("");
    return;
  }
  const auto content = read_file(file_, limits::note_bytes);
  const auto token = content.substr(0, content.find('\n'));
  const auto key = SecretKey::from_token(token);
  const auto damaged =
      fmt::format("the ledger's key file {} is damaged; restore it from a backup", file_.string());
  if (!key) throw std::runtime_error{damaged};
  key_ = *key;
  if (content.size() <= token.size() + 1) return;
  try {
    last_ = verifier_key().open(content.substr(token.size()));
  } catch (const std::invalid_argument&) {
    throw std::runtime_error{damaged};
  }
  if (!last_) throw std::runtime_error{damaged};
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
  auto note = last_->signed_with(key_);
  if (start != log_.end()) keep(note);
  return note;
}

void CheckpointSigner::keep(const std::string& note) const {
  const Replacement file{file_};
  write_file(file.path(), key_.token() + '\n' + note);
  file.commit();
}

}  // namespace meshledger::approvals
