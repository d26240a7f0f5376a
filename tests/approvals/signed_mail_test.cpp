#include "approvals/proofs/proof_views.hpp"
#include "mesh/messages/signatures.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// The second of three messages that were sent in one call, and seen in another.
struct SeenMessage : Ledger {
  SeenMessage() {
    JsonArray messages;
    for (const auto* payload : {"another matter", "the plan", "a third matter"}) {
      messages.emplace_back(
          object_of({{"to_agent_id", reader.id}, {"type", "alert"}, {"payload", payload}}));
    }
    call("send_messages", {{"token", author.token}, {"messages", messages}});
    const auto inbox = call("get_inbox", {{"token", reader.token}});
    for (const auto& message : items_in(inbox.at("messages"))) ids.push_back(str(message.at("id")));
  }

  Json prove(Reading reading = Reading::with_text) {
    approvals::CheckpointSigner checkpoint_signer{keys.path(), log()};
    return json(approvals::make_proof(checkpoint_signer, MessageId{ids.at(1)}, reading));
  }

  Outcome<approvals::Proven> check(const Json& proof) {
    return approvals::check_proof(to_text(proof),
                                  approvals::CheckpointSigner{keys.path(), log()}.verifier_key());
  }

  /// The kinds of the events that `check-proof --json` calls signed.
  Names signed_kinds(const Json& proof) {
    Names kinds;
    const auto report = approvals::json_of(*check(proof));
    for (const auto& each : items_in(report.at("signed_mail")))
      kinds.push_back(str(each.at("kind")));
    return kinds;
  }

  TemporaryFolder keys;
  Joined author = join("author");
  Joined reader = join("reader");
  Names ids;
};

TEST_CASE_METHOD(SeenMessage, "a proof tells what agents signed from the ledger's word") {
  call("ack_message", {{"agent_id", reader.id}, {"message_id", ids.at(1)}});
  CHECK(signed_kinds(prove()) == Names{"MessageSent", "MessageSeen"});
  CHECK(signed_kinds(prove(Reading::typed_fields)) == Names{"MessageSent", "MessageSeen"});

  const auto key_of = [](const Joined& agent) {
    return SecretKey::from_token(agent.token).value().public_key().hex();
  };
  const auto text = approvals::text_of(*check(prove()));
  CAPTURE(text);
  CHECK(text.find("Sending: signed with the key " + key_of(author)) != std::string::npos);
  CHECK(text.find("UTC  signed with the key " + key_of(reader)) != std::string::npos);
  CHECK(text.find("UTC  NOT SIGNED, only asserted") != std::string::npos);
}

TEST_CASE_METHOD(SeenMessage, "a signature brings nothing of its other messages into a proof") {
  const auto proof = prove();
  auto everything = to_text(proof);
  Names kinds;
  for (const auto& entry : items_in(proof.at("events"))) {
    kinds.push_back(str(entry.at("kind")));
    everything += from_base64(str(entry.at("bytes"))).value();
  }
  CHECK(kinds == Names{"MessageSent", "MailSigned", "MessageSeen", "MailSigned"});
  CHECK(everything.find(ids.at(1)) != std::string::npos);
  for (const auto& unrelated : {ids.at(0), ids.at(2), std::string{"matter"}})
    CHECK(everything.find(unrelated) == std::string::npos);
}

TEST_CASE_METHOD(SeenMessage, "an event whose signature is left out of a proof shows as unsigned") {
  auto proof = prove();
  proof.at("events").erase(3);
  CHECK(signed_kinds(proof) == Names{"MessageSent"});
}

TEST_CASE_METHOD(SeenMessage,
                 "a proof holds no signature without its mail, twice or out of order") {
  auto proof = prove();
  auto& events = proof.at("events");
  std::string fault = "the event is out of order";
  SECTION("without its mail") {
    events.erase(2);
    fault = "the signature covers no event of the proof";
  }
  SECTION("twice") { events.push_back(Json(events.at(3))); }
  SECTION("out of order") { std::swap(events.at(0), events.at(1)); }
  const auto proven = check(proof);
  REQUIRE_FALSE(proven);
  CHECK(proven.refusal().message.ends_with(fault));
}

TEST_CASE_METHOD(SeenMessage, "the holder of the ledger's key cannot prove a forged signature") {
  const AgentId agent{reader.id};
  const auto secret = SecretKey::from_token(reader.token).value();
  const auto forger = SecretKey::generate();
  MailSigned signature{.agent = agent, .first = {size()}};
  forge(Actor::joined(agent),
        {MessageAcknowledged{.message = MessageId{ids.at(1)}, .agent = agent}});
  const auto sign_with = [&](const SecretKey& key, Position root_at) {
    const auto snapshot = log().read();
    return key.sign(mesh::mail_statement(mesh::History{snapshot}.ledger(), signature,
                                         snapshot.end(), snapshot.root(root_at)));
  };
  signature.seal.key = secret.public_key();
  SECTION("by another key") { signature.seal.signature = sign_with(forger, {size()}); }
  SECTION("on another history") { signature.seal.signature = sign_with(secret, signature.first); }
  forge(Actor::system(), {signature});
  CHECK_THROWS_WITH(prove(), "a proof of " + ids.at(1) + " would not be valid: event " +
                                 std::to_string(size() - 1) +
                                 ": the agent's signature does not fit the events before it; run "
                                 "`meshledger verify`");
}

}  // namespace
}  // namespace meshledger::testing
