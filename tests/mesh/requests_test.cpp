

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a repeat with its key gets the first reply and writes nothing, even after a restart") {
  Ledger ledger;
  ledger.start_agents("f", {"a", "b", "c"});
  const auto council = ledger.propose(2, {{"deadline", ledger.now + 1h}});
  auto arguments = as_object(json(
      R"({"agent_id": "b", "from_agent_id": "a", "proposer": "a", "to_agent_id": "*", "fleet_id": "f",
      "type": "alert", "payload": "", "action": "x", "approve": true, "subject": "s", "quorum": 1})"));
  set_member(arguments, "message_id", council);
  set_member(arguments, "messages", JsonArray(2, arguments));
  set_member(arguments, "idempotency_key", "k");
  const auto* tool = GENERATE("send_message", "send_messages", "ack_message", "receipt",
                              "open_ratification", "cast_vote", "tally_ratification");
  CAPTURE(tool);

  const auto first = *ledger.ask(tool, arguments);
  ledger.vote(council, "b", false);
  ledger.now += 2h;
  ledger.close();
  const auto size = ledger.size();
  CHECK(*ledger.ask(tool, arguments) == first);
  CHECK(ledger.size() == size);
  CHECK(ledger.caught().empty());
}

TEST_CASE("a key with other arguments is refused, but another spelling of the same is a repeat") {
  Ledger ledger;
  const auto first = ledger.propose(1, {{"voters", Names{"a", "b"}},
                                        {"weights", json(R"({"a": 2, "b": 3})")},
                                        {"idempotency_key", "k"}});
  CHECK(ledger.propose(1, {{"idempotency_key", "k"},
                           {"weights", R"({"b": "3", "a": 2.0})"},
                           {"voters", R"(["a", "b"])"},
                           {"deadline", nullptr},
                           {"unknown", 1}}) == first);
  CHECK_THAT(ledger.refusal("open_ratification", {{"proposer", "lead"},
                                                  {"fleet_id", "f"},
                                                  {"subject", "other"},
                                                  {"quorum", 1},
                                                  {"idempotency_key", "k"}}),
             mentions("idempotency_key_reused"));
}

TEST_CASE("a refusal reserves no key") {
  Ledger ledger;
  ledger.refusal("send_message", {{"from_agent_id", "a"},
                                  {"to_agent_id", "*"},
                                  {"fleet_id", "f"},
                                  {"type", "alert"},
                                  {"payload", ""},
                                  {"idempotency_key", "k"}});
  CHECK_NOTHROW(ledger.send("a", "b", {{"idempotency_key", "k"}}));
}

TEST_CASE("keys are scoped by actor and tool") {
  Ledger ledger;
  const auto token = ledger.start_agents("f", {"operator", "b"}).front().secret.token();
  const auto asserted = ledger.send("operator", "b", {{"idempotency_key", "k"}});
  CHECK(ledger.send("operator", "b", {{"idempotency_key", "k"}, {"token", token}}) != asserted);
  CHECK(ledger
            .call("ack_message",
                  {{"agent_id", "b"}, {"message_id", asserted}, {"idempotency_key", "k"}})
            .at("ok") == true);
}

}  // namespace
}  // namespace meshledger::testing
