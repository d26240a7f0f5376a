#include "approvals/checkpoints/known_checkpoints.hpp"

#include <stdexcept>

#include "approvals/checkpoints/checkpoint_journal.hpp"
#include "approvals/checkpoints/checkpoint_ref.hpp"
#include "approvals/checkpoints/witness_memory.hpp"
#include "approvals/sync/refs.hpp"
#include "platform/git/repository.hpp"
#include "settings/keys_folder.hpp"
#include "settings/ledger_folder.hpp"
#include "settings/ledger_key.hpp"

namespace meshledger::approvals {
namespace {

class CheckpointFinder {
 public:
  CheckpointFinder(const eventlog::Log& log, const Environment& environment)
      : log_{log}, environment_{environment}, ledger_{ledger_id_of(log)} {}

  KnownCheckpoints find(const std::vector<Path>& checkouts) && {
    std::error_code absent;
    known_.is_in_use = equivalent(
        log_.folder(), settings::find_ledger_folder(environment_).value_or(Path{}), absent);
    if (const auto keys = settings::find_keys_folder(environment_))
      look(*keys, [&] { look_in_keys(*keys); });
    std::set<Path> git_folders;
    for (const auto& checkout : checkouts) {
      look(checkout, [&] {
        const auto git_folder = git::git_folder_of(checkout);
        if (git_folder && git_folders.insert(*git_folder).second)
          look_in_repository(checkout, *git_folder);
      });
    }
    return std::move(known_);
  }

 private:
  /// One place that cannot be read must not keep the log from being checked against the others.
  void look(const Path& place, const auto& read) {
    try {
      read();
    } catch (const std::exception& fault) {
      known_.unreadable.push_back({.path = place, .reason = fault.what()});
    }
  }

  void look_in_keys(const Path& keys) {
    const CheckpointJournal journal{keys, ledger_};
    known_.is_copy = !known_.is_in_use && journal.is_copy(log_);
    abandoned_ = journal.abandoned().all();
    add({.path = keys, .heads = journal.heads().all()});

    const auto stored = settings::StoredKey::find(keys, ledger_);
    if (!stored) return;
    const auto key = stored->key.public_key();
    known_.key = own_key_ = key;
    known_.restores = RestoreNotice::all_in(journal.restores(), key);
    if (stored->note.empty()) return;
    const auto last = verifier_for(key).try_to_open(stored->note);
    if (!last) settings::reject_key_file(settings::key_file_of(keys, ledger_));
    abandoned_.erase(last->head());
    add({.path = keys, .heads = {last->head()}});
  }

  void look_in_repository(const Path& checkout, const Path& git_folder) {
    const auto path = git::main_worktree_for(git_folder);
    std::vector<PublicKey> keys;
    const auto add_key = [&keys](const std::optional<PublicKey>& key) {
      if (key && std::ranges::count(keys, *key) == 0) keys.push_back(*key);
    };
    const auto add_heads = [&](const PublicKey& key, TreeHeads heads) {
      add({.path = path,
           .heads = std::move(heads),
           .is_repository = true,
           .is_by_other_key = own_key_ && key != *own_key_});
    };
    add_key(own_key_);
    const WitnessMemory memory{git_folder, ledger_};
    if (const auto witnessed = memory.key()) {
      add_key(witnessed->key);
      add_heads(witnessed->key, memory.history().all());
    }
    if (!environment_.locate("git")) return;

    const git::RefStore store{checkout, git::offline(environment_)};
    // Only this machine writes that ref, so it still speaks when the folder of keys is gone.
    if (const auto claimed = key_claimed_at(store, LedgerRefs::shared(ledger_).checkpoints()))
      add_key(claimed->key);
    for (const auto& key : keys) add_heads(key, heads_in_refs(store, verifier_for(key)));
    if (!known_.key && !keys.empty()) known_.key = keys.back();
  }

  /// Adds to what the same place has given already.
  void add(KnownCheckpoints::Place place) {
    std::erase_if(place.heads, [this](const TreeHead& head) { return abandoned_.contains(head); });
    if (place.heads.empty()) return;
    for (auto& known : known_.places) {
      if (known.path != place.path || known.is_by_other_key != place.is_by_other_key) continue;
      known.heads.merge(place.heads);
      return;
    }
    known_.places.push_back(std::move(place));
  }

  VerifierKey verifier_for(const PublicKey& key) const {
    return {.name = Checkpoint::origin_of(ledger_), .key = key};
  }

  const eventlog::Log& log_;
  const Environment& environment_;
  LedgerId ledger_;
  std::optional<PublicKey> own_key_;
  TreeHeads abandoned_;
  KnownCheckpoints known_;
};

}  // namespace

KnownCheckpoints KnownCheckpoints::of(const eventlog::Log& log, const Environment& environment,
                                      const std::vector<Path>& checkouts) {
  return CheckpointFinder{log, environment}.find(checkouts);
}

}  // namespace meshledger::approvals
