#include "approvals/checkpoints/witness.hpp"

#include <fcntl.h>

#include "approvals/checkpoints/checkpoint_ref.hpp"
#include "approvals/sync/refs.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

namespace chain = approvals::chain;
using approvals::LedgerRefs;

/// One repository stands for the ledger's, the remote and the witness's clone.
struct WitnessedLedger : Ledger {
  WitnessedLedger() {
    store.git()({"init", "--quiet"});
    send("a", "b");
  }

  approvals::CheckpointSigner signer() { return {keys, log()}; }

  git::CommitId publish() {
    auto own = signer();
    return approvals::keep_checkpoint(own, store);
  }

  git::CommitId grow_and_publish() {
    send("a", "b");
    return publish();
  }

  /// Signs the log without publishing it, as a proof does.
  approvals::Checkpoint grow_and_sign() {
    send("a", "b");
    return key.open(signer().sign()).value();
  }

  /// The alarm, or else the warnings.
  std::string observe(const std::optional<std::string>& tip) const {
    std::string said;
    const auto alarm = witness().observe(tip, [&](std::string_view text) { said += text; });
    return alarm ? alarm->message : said;
  }

  approvals::Witness witness() const { return {store, key}; }
  std::uint64_t remembered() const { return witness().latest().value().end.index; }
  void become_a_new_clone() const { remove_all(home.path() / ".git/meshledger"); }
  void delete_ref() const { store.git()({"update-ref", "-d", ref()}); }
  std::string ref() const { return LedgerRefs::shared(key.ledger()).checkpoints(); }

  std::string file_in(const std::string& commit, const std::string& name) const {
    return store.read(commit, name, chain::consistency_bytes).value();
  }

  void save_backup() {
    close();
    copy(path(), backup.path(), replacing);
  }

  void put_backup_back() {
    close();
    remove_all(path());
    copy(backup.path(), path(), replacing);
  }

  /// Leaves the key, and nothing of what it has signed.
  void wipe_signers_memory() const {
    remove_all(approvals::CheckpointJournal{keys, key.ledger()}.folder());
    settings::LedgerKeyFile{keys, backup.path(), key.ledger()}.keep("");
  }

  void roll_back_in_secret() {
    put_backup_back();
    wipe_signers_memory();
    delete_ref();
  }

  static constexpr auto replacing =
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing;

  TemporaryFolder home;
  TemporaryFolder backup;
  Path keys = home.path() / "keys";
  git::RefStore store{home.path(), Environment::of_this_process().only({"PATH"})};
  approvals::VerifierKey key = signer().verifier_key();
};

TEST_CASE_METHOD(WitnessedLedger, "a witness follows any number of checkpoints that it skipped") {
  CHECK(observe(std::nullopt).empty());
  CHECK(observe(publish()).empty());
  std::vector<approvals::Checkpoint> of_proofs;
  for (std::size_t count = 0; count < chain::proofs_per_commit + 5; ++count) {
    of_proofs.push_back(grow_and_sign());
    if (count < 3) publish();
  }
  CHECK_FALSE(witness().has_seen(of_proofs.front()));

  const auto tip = publish();
  CHECK(publish() == tip);
  CHECK(observe(tip).empty());
  CHECK(witness().latest() == of_proofs.back());
  for (const auto index : {0UL, 2UL, 3UL, chain::proofs_per_commit + 2, of_proofs.size() - 1})
    CHECK(witness().has_seen(of_proofs[index]));
  auto forged = of_proofs.front();
  forged.root = Digest::random();
  CHECK_FALSE(witness().has_seen(forged));
}

TEST_CASE_METHOD(WitnessedLedger, "a witness names junk, believes none, and reads a commit once") {
  const auto honest = publish();
  const auto by_stranger = approvals::Checkpoint{.origin = key.name, .end = {99}, .root = {}};
  const auto buried = store.write({{"checkpoint", "nonsense"}}, honest);
  const auto top =
      store.write({{"checkpoint", by_stranger.signed_with(SecretKey::generate())}}, buried);
  CHECK_THAT(observe(top), mentions(top.substr(0, 12) + " and 1 more"));
  CHECK(remembered() == size());
  CHECK(observe(store.write({{"checkpoint", file_in(honest, "checkpoint")}}, top)).empty());

  for (const auto& junk : {store.git()({"rev-parse", honest + ":key"}),
                           store.write({{"checkpoint", std::string(100'000, 'x')}}),
                           store.write({{"checkpoint/inner", "x"}})})
    CHECK_THAT(observe(junk), mentions("did not sign"));
  CHECK(observe(grow_and_publish()).empty());
  CHECK(remembered() == size());
}

TEST_CASE_METHOD(WitnessedLedger,
                 "a deleted or rewound ref gets a warning, and nothing is forgotten") {
  const auto early = publish();
  observe(grow_and_publish());
  CHECK_THAT(observe(std::nullopt), mentions("has lost the ledger's checkpoints"));
  CHECK_THAT(observe(early), mentions("rewound to the checkpoint of 2 events, from one of 3"));
  CHECK(remembered() == 3);
  CHECK(observe(grow_and_publish()).empty());
}

TEST_CASE_METHOD(WitnessedLedger, "a chain that is lost is made again for every witness") {
  publish();
  const auto seen = grow_and_publish();
  observe(seen);
  const auto pushed = grow_and_publish();
  SECTION("from the folder of keys") { delete_ref(); }
  SECTION("in place of junk") { store.set(ref(), store.write({{"checkpoint", "junk"}})); }
  SECTION("from the remote, on a machine that has only the key") {
    delete_ref();
    wipe_signers_memory();
    store.set(LedgerRefs::fetched(key.ledger()).checkpoints(), pushed);
  }
  CHECK(observe(grow_and_publish()).empty());
  CHECK(remembered() == size());
}

TEST_CASE_METHOD(WitnessedLedger,
                 "a checkpoint without its proof is not believed until that is back") {
  observe(publish());
  grow_and_publish();
  const auto honest = grow_and_publish();
  const auto note = file_in(honest, "checkpoint");
  const auto claim = witness().latest().value().head().text() + '\n';
  for (const auto& proofs : {std::string{}, claim, file_in(honest, "consistency")})
    CHECK_THAT(observe(store.write({{"checkpoint", note}, {"consistency", proofs}})),
               mentions("ALARM"));
  CHECK(remembered() == 2);
  CHECK(observe(store.write({{"consistency", ""}}, honest)).empty());
  CHECK(remembered() == 4);
}

TEST_CASE_METHOD(WitnessedLedger,
                 "a fork raises the alarm, whether it is shorter, as long or longer") {
  save_backup();
  observe(publish());
  grow_and_sign();
  send("a", "b");
  const auto honest = grow_and_publish();
  observe(honest);

  roll_back_in_secret();
  for (int longer = 0; longer < 5; ++longer) {
    const auto fork = grow_and_publish();
    CHECK_THAT(observe(fork), mentions("ALARM: the ledger's history was rewritten or forked"));
    CHECK(remembered() == 5);
  }
  const approvals::WitnessMemory memory{home.path() / ".git", key.ledger()};
  CHECK(key.open(read_file(memory.folder() / "disputed", chain::note_bytes)) == signer().last());
  CHECK(observe(honest).empty());
}

TEST_CASE_METHOD(WitnessedLedger, "a new clone sees a fork that lies within the chain") {
  save_backup();
  send("a", "b");
  const auto honest = grow_and_publish();
  roll_back_in_secret();
  const auto fork = file_in(grow_and_publish(), "checkpoint");
  CHECK_THAT(observe(store.write({{"checkpoint", fork}}, honest)),
             mentions("checkpoint of 4 events on the remote"));
  CHECK_FALSE(witness().latest());
}

TEST_CASE_METHOD(WitnessedLedger,
                 "the ledger signs nothing that its repository's refs contradict") {
  save_backup();
  const auto tip = grow_and_publish();
  put_backup_back();
  wipe_signers_memory();
  CHECK_THROWS_WITH(publish(), mentions("refs/meshledger/"));
  delete_ref();
  store.set(LedgerRefs::fetched(key.ledger()).checkpoints(), tip);
  CHECK_THROWS_WITH(grow_and_publish(), mentions("refs/meshledger-fetched/"));
  CHECK_FALSE(signer().last());
}

struct RestoredLedger : WitnessedLedger {
  RestoredLedger() {
    save_backup();
    grow_and_publish();
    observe(grow_and_publish());
    put_backup_back();
  }

  void accept(const std::string& id) const {
    store.git()({"config", std::string{approvals::Witness::restore_setting}, id});
  }

  git::CommitId early = publish();
};

TEST_CASE_METHOD(RestoredLedger,
                 "a restore is believed once a person has accepted it, and only once") {
  const auto lost = witness().latest().value();
  const auto id = signer().accept_restore().value().id();
  CHECK_FALSE(signer().accept_restore());
  CHECK_THAT(observe(publish()), mentions("git config meshledger.acceptRestore " + id));
  accept("another");
  CHECK_THAT(observe(grow_and_publish()), mentions("ALARM"));

  accept(id);
  CHECK_THAT(observe(publish()), mentions("a log of 4 events was given up for one of 2"));
  CHECK_FALSE(witness().has_seen(lost));
  CHECK(observe(grow_and_publish()).empty());

  const auto notice = file_in(publish(), "restores");
  roll_back_in_secret();
  publish();
  CHECK_THAT(observe(store.write({{"restores", notice}}, grow_and_publish())),
             mentions("rewritten or forked"));
}

TEST_CASE_METHOD(RestoredLedger, "a clone that remembers nothing lost is only told of a restore") {
  become_a_new_clone();
  observe(early);
  signer().accept_restore();
  CHECK_THAT(observe(grow_and_publish()), mentions("the ledger was restored from a backup"));
  CHECK(remembered() == size());
  become_a_new_clone();
  CHECK_THAT(observe(publish()), !mentions("ALARM"));
}

TEST_CASE_METHOD(RestoredLedger, "a notice of a restore that another key signed excuses nothing") {
  const auto notice = signer().accept_restore().value();
  accept(notice.id());
  const auto forged = notice.signed_with(SecretKey::generate());
  CHECK_THAT(observe(store.write({{"restores", forged}}, grow_and_publish())),
             mentions("rewritten or forked"));
}

TEST_CASE_METHOD(WitnessedLedger, "a damaged memory is reported, and is not taken for none") {
  observe(publish());
  write_file(approvals::WitnessMemory{home.path() / ".git", key.ledger()}.checkpoint_file(), "");
  CHECK_THROWS_WITH(observe(publish()), mentions("is damaged"));
}

TEST_CASE("a file of heads takes them in any order, and outlasts a write that was cut short") {
  const TemporaryFolder folder;
  const approvals::TreeHeadFile file{folder.path() / "heads"};
  approvals::TreeHeads added;
  for (const auto size : {300UL, 700UL, 5UL, 300UL, 70'000UL}) {
    const approvals::TreeHead head{.end = {size}, .root = Digest::random()};
    CHECK_FALSE(file.has(head));
    file.add({head});
    added.insert(head);
    CHECK(file.all() == added);
    CHECK(file.has(head));
    Descriptor::open(folder.path() / "heads", O_WRONLY | O_APPEND).write("torn");
  }
  CHECK(file.from({300}).size() == 4);
}

}  // namespace
}  // namespace meshledger::testing
