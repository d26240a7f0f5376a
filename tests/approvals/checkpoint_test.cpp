#include "approvals/checkpoints/checkpoint.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "approvals/checkpoints/checkpoint_signer.hpp"
#include "schema/limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using approvals::Checkpoint;
using approvals::CheckpointSigner;
using approvals::VerifierKey;

struct Signed {
  SecretKey secret = SecretKey::generate();
  Checkpoint checkpoint{.origin = "meshledger/id", .end = {12}, .root = Digest::random()};
  VerifierKey key{.name = checkpoint.origin, .key = secret.public_key()};
  std::string note = checkpoint.signed_with(secret);
};

TEST_CASE_METHOD(Signed, "a checkpoint opens as git or an editor may have saved it") {
  CHECK(key.open(note) == checkpoint);
  CHECK(key.open("\xEF\xBB\xBF\r\n" + boost::replace_all_copy(note, "\n", "\r\n") + "\r\n") ==
        checkpoint);
  CHECK(key.open(note.substr(0, note.size() - 1)) == checkpoint);
}

TEST_CASE_METHOD(Signed, "a checkpoint opens only whole, and with the key that signed it") {
  CHECK_FALSE(key.open(boost::replace_first_copy(note, "\n12\n", "\n11\n")));
  CHECK_FALSE(key.open(checkpoint.signed_with(SecretKey::generate())));
  for (std::size_t size = 0; size + 1 < note.size(); ++size) {
    CAPTURE(size);
    bool has_opened = false;
    try {
      has_opened = key.open(note.substr(0, size)).has_value();
    } catch (const std::invalid_argument& fault) {
      CHECK_THAT(fault.what(), mentions("this is not a checkpoint"));
    }
    CHECK_FALSE(has_opened);
  }
}

TEST_CASE_METHOD(Signed, "the signature of a witness is passed over") {
  const auto other = checkpoint.signed_with(SecretKey::generate());
  CHECK(key.open(other + note.substr(note.find("—"))) == checkpoint);
}

TEST_CASE("a verifier key is read back, though its base64 may hold plus signs") {
  VerifierKey key{.name = "meshledger/id", .key = {}};
  key.key.octets.fill(0xfb);
  REQUIRE(std::ranges::count(key.text(), '+') > 2);
  CHECK(VerifierKey::parse(key.text() + "\r\n").key == key.key);
  CHECK_THROWS_WITH(VerifierKey::parse("x" + key.text()), mentions("not a ledger's public key"));
}

struct SigningLedger : Ledger {
  Checkpoint sign() {
    CheckpointSigner checkpoint_signer{keys.path(), log()};
    return checkpoint_signer.verifier_key().open(checkpoint_signer.sign()).value();
  }

  void drop_last_event() {
    const auto last = size() - 1;
    edit_log([last](lmdb::Transaction& log) {
      auto cursor = log.cursor(log.create_table("events"));
      REQUIRE(cursor.seek(to_big_endian(last)));
      cursor.erase();
    });
  }

  TemporaryFolder keys;
};

TEST_CASE_METHOD(SigningLedger, "each checkpoint has the size and the root of the log") {
  for (int sent = 0; sent < 10; ++sent) {
    const auto checkpoint = sign();
    CHECK(checkpoint.end.index == size());
    CHECK(checkpoint.root == log().read().root(checkpoint.end));
    CHECK(sign() == checkpoint);
    send("a", "b");
  }
}

TEST_CASE_METHOD(SigningLedger, "only an extension of the last checkpoint is signed") {
  send("a", "b");
  sign();
  drop_last_event();
  CHECK_THROWS_WITH(sign(), mentions("the log now has 1"));
  send("a", "b");
  send("a", "b");
  CHECK_THROWS_WITH(sign(), mentions("not those of the last checkpoint"));
}

TEST_CASE_METHOD(SigningLedger,
                 "a key is never kept in the ledger, and a damaged one is not replaced") {
  CHECK_THROWS_WITH((CheckpointSigner{path() / "keys", log()}), mentions("lies in the ledger"));
  sign();
  const auto file = settings::key_file_of(keys.path(), approvals::ledger_id_of(log()));
  write_file(file, "damaged");
  CHECK_THROWS_WITH(sign(), mentions("is damaged"));
  CHECK(read_whole_file(file, limits::note_bytes) == "damaged");
}

TEST_CASE_METHOD(SigningLedger, "a signer never undoes what a person does to its key's file") {
  const auto ledger = approvals::ledger_id_of(log());
  const auto file = settings::key_file_of(keys.path(), ledger);
  const TemporaryFolder elsewhere;
  const auto new_key = settings::ledger_key(elsewhere.path(), path(), ledger).public_key();
  const auto new_file = settings::key_file_of(elsewhere.path(), ledger);
  const auto key_after = [&](const auto& interfere) {
    CheckpointSigner signer{keys.path(), log()};
    interfere();
    CHECK_THROWS_WITH(signer.sign(), mentions("replaced or removed while it was in use"));
    const auto key = settings::find_ledger_key(keys.path(), ledger);
    return key ? std::optional{key->public_key()} : std::nullopt;
  };

  CHECK(key_after([&] { remove(file); }) == std::nullopt);
  CHECK(key_after([&] { write_file(file, content_if_any(new_file)); }) == new_key);
  remove(file);
  CHECK(key_after([&] { rename(new_file, file); }) == new_key);
  CHECK(sign().end.index == size());
}

}  // namespace
}  // namespace meshledger::testing
