

#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

Json inbox(Ledger& ledger, const std::string& agent) {
  return ledger.call("get_inbox", {{"agent_id", agent}}).at("messages");
}

Json delivery(Ledger& ledger, const std::string& message) {
  return ledger.call("get_receipts", {{"message_id", message}}).at("delivery");
}

TEST_CASE("a broadcast reaches the others in the fleet, and each acknowledges for itself") {
  Ledger ledger;
  ledger.end(ledger.start_agents("f", {"c", "a", "b"}).front(), AgentStatus::failed);
  const auto message = ledger.send("a", "*");
  CHECK(inbox(ledger, "a") == json("[]"));
  CHECK(inbox(ledger, "b").at(0).at("recipients") == json(R"(["c", "b"])"));

  ledger.call("ack_message", {{"agent_id", "b"}, {"message_id", message}});
  CHECK(inbox(ledger, "b") == json("[]"));
  CHECK(inbox(ledger, "c").at(0).at("acknowledged") == false);
  CHECK(delivery(ledger, message) == json(R"([{"agent_id": "c", "delivered_at": 1800000000000},
      {"agent_id": "b", "delivered_at": 1800000000000, "acked_at": 1800000000000}])"));
}

TEST_CASE("acknowledging again, as a stranger or an unknown message writes nothing") {
  Ledger ledger;
  const auto message = ledger.send("a", "b");
  const auto ack = [&](const char* agent, const std::string& id) {
    return ledger.call("ack_message", {{"agent_id", agent}, {"message_id", id}}).at("ok");
  };
  CHECK(ack("b", message) == true);
  const auto size = ledger.size();
  CHECK(ack("b", message) == true);
  CHECK(ack("a", message) == false);
  CHECK(ack("b", "nothing") == false);
  CHECK(ledger.size() == size);
}

TEST_CASE("one bad message refuses its whole batch, by its place") {
  Ledger ledger;
  const auto messages = json(R"([
      {"from_agent_id": "a", "to_agent_id": "b", "fleet_id": "f", "type": "alert", "payload": ""},
      {"from_agent_id": "a", "to_agent_id": "*", "fleet_id": "f", "type": "alert", "payload": ""}])");
  CHECK_THAT(ledger.refusal("send_messages", {{"messages", messages}}),
             mentions("no_recipients: messages[1]"));
  CHECK(ledger.call("send_messages", {{"messages", JsonArray{}}}) == json(R"({"results": []})"));
}

TEST_CASE("since keeps the messages that came after it") {
  Ledger ledger;
  ledger.send("a", "b");
  ledger.now += 1ms;
  ledger.send("a", "b");
  const auto count = [&](double since) {
    return as_array(ledger.call("get_inbox", {{"agent_id", "b"}, {"since", since}}).at("messages"))
        .size();
  };
  CHECK(count(-1e300) == 2);
  CHECK(count(1'799'999'999'999.5) == 2);
  CHECK(count(1'800'000'000'000) == 1);
  CHECK(count(1e300) == 0);
}

TEST_CASE("a receipt is written once, and its parts do not run together") {
  Ledger ledger;
  const auto message = ledger.send("a", "b");
  const auto write = [&](const char* agent, const char* action, const char* note) {
    ledger.now += 1ms;
    return ledger.call(
        "receipt",
        {{"agent_id", agent}, {"message_id", message}, {"action", action}, {"note", note}});
  };
  const auto first = write("x:y", "z", "first");
  CHECK(write("x:y", "z", "second") == first);
  CHECK(write("x", "y:z", "third").at("receipt").at("note") == "third");
}

TEST_CASE("a receipt cannot stand in for an acknowledgement, a vote or a discussion") {
  Ledger ledger;
  const auto message = ledger.send("a", "b");
  const auto* action =
      GENERATE("ack", "r-ack", "r-decline", "r-ack:1", "r-decline:x", "discussion.turn");
  CHECK_THAT(
      ledger.refusal("receipt", {{"agent_id", "b"}, {"message_id", message}, {"action", action}}),
      mentions("reserved_action"));
}

TEST_CASE("an unknown recipient is a warning to the operator and a refusal to a worker") {
  Ledger ledger;
  const auto token = ledger.start_agents("f", {"builder", "reviewer"}).front().secret.token();
  auto message = json(
      R"({"from_agent_id": "builder", "to_agent_id": "reveiwer", "fleet_id": "f", "type": "alert", "payload": ""})");
  CHECK_THAT(str(ledger.ask("send_message", message)->at("warning")),
             mentions("the nearest is reviewer"));

  set_member(as_object(message), "token", token);
  CHECK(ledger.ask("send_message", message).refusal().code == Refusal::unknown_recipient);
  set_member(as_object(message), "to_agent_id", "reviewer");
  CHECK_FALSE(has_member(*ledger.ask("send_message", message), "warning"));
}

TEST_CASE("a message is seen once, and only when its authenticated recipient reads it") {
  Ledger ledger;
  const auto token = ledger.start_agents("f", {"b"}).front().secret.token();
  const auto message = ledger.send("a", "b");
  inbox(ledger, "b");
  ledger.call("receipt", {{"agent_id", "b"}, {"message_id", message}, {"action", "seen"}});
  CHECK(member_of(delivery(ledger, message).at(0), "seen_at").is_null());

  const auto size = ledger.size();
  for (int reading = 0; reading < 2; ++reading) {
    ledger.now += 1ms;
    ledger.call("get_inbox", {{"agent_id", "b"}, {"token", token}});
  }
  CHECK(delivery(ledger, message).at(0).at("seen_at") == 1'800'000'000'001);
  CHECK(ledger.size() == size + 2);  // The sighting, and its signature.
}

}  // namespace
}  // namespace meshledger::testing
