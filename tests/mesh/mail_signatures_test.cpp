#include "mcp/tools/catalog.hpp"
#include "mesh/messages/mail_signer.hpp"
#include "mesh/messages/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

struct SigningTeam : Ledger {
  static JsonObject note_to(const Joined& recipient) {
    return object_of({{"to_agent_id", recipient.id}, {"type", "alert"}, {"payload", "hello"}});
  }

  std::string write(const Joined& sender, const Joined& recipient, Fields more = {}) {
    const auto arguments = object_of({{"token", sender.token}}, note_to(recipient));
    return str(ask("send_message", object_of(more, arguments))->at("message_id"));
  }

  /// Leaves it in the open commit.
  void submit(std::string_view tool, const Joined& caller, JsonObject arguments = {}) {
    executor().submit({.tool = *mcp::find_tool(tool),
                       .arguments = object_of({{"token", caller.token}}, std::move(arguments)),
                       .reply = [](const mcp::Answer& answer) { CHECK(answer); }});
  }

  std::vector<mesh::Fact<MailSigned>> signatures() {
    std::vector<mesh::Fact<MailSigned>> found;
    const auto snapshot = log().read();
    for (Position position; position < snapshot.end(); position = position.next()) {
      const auto event = snapshot.event(position, Reading::typed_fields);
      if (const auto* signature = std::get_if<MailSigned>(&event.body))
        found.push_back({*signature, position, event.time});
    }
    return found;
  }

  Joined author = join("author");
  Joined reader = join("reader");
};

TEST_CASE_METHOD(SigningTeam,
                 "a batch of sends has one signature, and so has a page of sightings") {
  const Position start{size()};
  call("send_messages", {{"token", author.token}, {"messages", JsonArray(20, note_to(reader))}});
  call("get_inbox", {{"token", reader.token}});
  call("get_inbox", {{"token", reader.token}});

  const auto made = signatures();
  REQUIRE(made.size() == 2);
  CHECK(made[0].agent.str() == author.id);
  CHECK(made[0].first == start);
  CHECK(made[1].agent.str() == reader.id);
  CHECK(made[1].first == made[0].position.next());
  CHECK(size() == start.index + 42);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(SigningTeam, "calls that share a commit have one signature for each agent") {
  const auto before = size();
  for (int round = 0; round < 3; ++round) {
    submit("send_message", author, note_to(reader));
    submit("send_message", reader, note_to(author));
  }
  executor().commit();
  CHECK(signatures().size() == 2);
  CHECK(size() == before + 8);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(SigningTeam, "an agent that leaves in the commit of its last words signs them") {
  submit("send_message", author, note_to(reader));
  submit("leave_fleet", author);
  executor().commit();
  CHECK(signatures().size() == 1);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(SigningTeam, "receipts, acknowledgements and proposals are signed too") {
  const auto message = write(author, reader);
  call("receipt", {{"token", reader.token}, {"message_id", message}, {"action", "reviewed"}});
  call("ack_message", {{"token", reader.token}, {"message_id", message}});
  call("open_ratification", {{"token", author.token}, {"subject", "ship"}, {"quorum", 1}});
  CHECK(signatures().size() == 4);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(SigningTeam, "nothing is signed for the operator, a repeat or a refusal") {
  const auto message = write(author, reader, {{"idempotency_key", "once"}});
  CHECK(write(author, reader, {{"idempotency_key", "once"}}) == message);
  call("ack_message", {{"agent_id", reader.id}, {"message_id", message}});
  call("ack_message", {{"token", reader.token}, {"message_id", message}});
  refusal_of("send_message",
             object_of({{"token", author.token}, {"to_agent_id", "nobody"}}, note_to(reader)));
  CHECK(signatures().size() == 1);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(SigningTeam, "a signature vouches for the last that its own process made") {
  write(author, reader);
  write(reader, author);
  write(author, reader);
  close();
  write(author, reader);

  const auto made = signatures();
  REQUIRE(made.size() == 4);
  CHECK_FALSE(made[1].previous);
  CHECK(made[2].previous == made[0].position);
  CHECK_FALSE(made[3].previous);
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(SigningTeam, "a signer does not vouch for what lies where its lost commit was") {
  const auto secret = SecretKey::from_token(author.token).value();
  const auto caller = *mesh::identify(mesh::History{log().read()}, secret.public_key());
  const auto key = mesh::MailKey::of(caller, secret).value();
  const auto greeting = [&] {
    return mesh::Send{.message = MessageId::fresh(),
                      .fleet = caller.fleet.value(),
                      .sender = key.agent,
                      .recipient = AgentId{reader.id},
                      .payload = Text::salted("hello")};
  };
  mesh::MailSigner signer;
  const auto send_signed = [&](eventlog::Batch& batch) {
    REQUIRE(mesh::execute(batch, caller, mesh::rule_for(greeting())));
    signer.sign(batch, key);
  };
  {
    auto lost = log().write();
    send_signed(lost);
  }
  const Position forged{size()};
  log().transact([&](eventlog::Batch& batch) {
    REQUIRE(mesh::execute(batch, caller, mesh::rule_for(greeting())));
    batch.append(Actor::system(), {MailSigned{.agent = key.agent,
                                              .first = forged,
                                              .seal = {.key = key.key, .signature = {}}}});
  });
  log().transact(send_signed);

  CHECK_FALSE(signatures().back().previous);
  CHECK(caught() == Checks{"mail.bad_signature"});
}

TEST_CASE_METHOD(SigningTeam, "a signature outlasts the redaction of what it covers") {
  const Position sent{size()};
  write(author, reader);
  CHECK(redact({sent}) == "TextRedacted");
  CHECK(caught() == Checks{});
}

}  // namespace
}  // namespace meshledger::testing
