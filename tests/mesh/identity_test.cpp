

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

TEST_CASE("a worker acts as itself alone") {
  Ledger ledger;
  const auto token = ledger.start_agents("f", {"a", "b"}).front().secret.token();
  const auto council = ledger.propose(2);
  // Every tool finds what it needs in here, and ignores the rest.
  auto as_b = as_object(json(
      R"({"agent_id": "b", "from_agent_id": "b", "proposer": "b", "to_agent_id": "a", "fleet_id": "f",
      "type": "alert", "payload": "", "action": "x", "approve": true, "subject": "s", "quorum": 1})"));
  set_member(as_b, "message_id", council);
  set_member(as_b, "messages", JsonArray(1, as_b));
  set_member(as_b, "token", token);
  for (const auto* tool : {"send_message", "send_messages", "get_inbox", "ack_message", "receipt",
                           "open_ratification", "cast_vote"}) {
    CAPTURE(tool);
    CHECK(ledger.ask(tool, as_b).refusal().code == Refusal::not_allowed);
  }
}

TEST_CASE(
    "a token that is malformed, foreign or ended is refused, and never taken for the operator") {
  Ledger ledger;
  const auto worker = ledger.start_agents("f", {"a"}).front();
  CHECK(ledger.call("ping", {{"token", worker.secret.token()}}).at("status") == "ok");
  ledger.end(worker, AgentStatus::complete);
  for (const auto& token :
       {std::string{"guess"}, SecretKey::generate().token(), worker.secret.token()}) {
    for (const auto* tool : {"ping", "sweep_ratifications", "verify_ledger"}) {
      CHECK_THAT(ledger.refusal(tool, {{"token", token}}),
                 mentions("bad_token") && !mentions(token));
    }
  }
}

TEST_CASE("a message shows whether its sender was authenticated, and the token is stored nowhere") {
  Ledger ledger;
  const auto token = ledger.start_agents("f", {"a", "b"}).front().secret.token();
  ledger.send("a", "b", {{"token", token}, {"idempotency_key", "k"}});
  ledger.send("a", "b");
  const auto messages = ledger.call("get_inbox", {{"agent_id", "b"}}).at("messages");
  CHECK(messages.at(0).at("assurance") == "authenticated");
  CHECK(messages.at(1).at("assurance") == "asserted");

  const auto stored = read_file(eventlog::Log::file_in(ledger.path()), SIZE_MAX);
  CHECK(stored.find(token.substr(4)) == std::string::npos);
  CHECK(stored.find(from_hex(token.substr(4)).value()) == std::string::npos);
}

}  // namespace
}  // namespace meshledger::testing
