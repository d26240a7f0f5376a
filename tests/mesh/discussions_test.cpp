#include "mesh/attempts/rules.hpp"
#include "mesh/attempts/schedule.hpp"
#include "mesh/discussions/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

using namespace std::chrono_literals;

/// Agent a asks agent b, for up to 3 turns of 2 s in 10 s.
struct DiscussionLedger : Ledger {
  mesh::WakeOptions wake_options() const {
    return {.attempt = new_agent("", "").attempt, .hourly_quota = quota};
  }

  mesh::Discussion state() {
    return *mesh::find_discussion(mesh::History{log().read()}, question.discussion);
  }
  std::string_view status() { return name_of(state().status(now)); }

  mesh::WakeAgent waking() {
    const auto head = state().head();
    return {.discussion = question.discussion,
            .agent = head.recipients.front(),
            .expected_head = head.message,
            .wake_options = wake_options()};
  }

  mesh::Reply reply(bool closes = false) {
    const auto wake = state().wakes.back();
    return {.discussion = question.discussion,
            .message = MessageId::fresh(),
            .attempt = wake.attempt,
            .agent = wake.agent,
            .reply_to = wake.slot.head,
            .type = MessageType::result,
            .body = Text::salted("so"),
            .closes = closes};
  }

  std::string end_turn() {
    const auto wake = state().wakes.back();
    return decide(mesh::EndAttempt{
        .ending = {.attempt = wake.attempt, .agent = wake.agent, .status = AgentStatus::failed}});
  }

  /// The receipts on the question, without their attempts' ids.
  std::set<std::string> receipts() {
    std::set<std::string> actions;
    const auto trail = call("get_receipts", {{"message_id", question.message}});
    for (const auto& receipt : as_array(trail.at("receipts"))) {
      const auto action = str(receipt.at("action"));
      actions.insert(action.substr(0, action.rfind(':')));
    }
    return actions;
  }

  std::vector<Worker> workers = start_agents("f", {"a", "b", "c"});
  std::uint32_t quota = 60;
  mesh::Ask question{.discussion = DiscussionId{"d"},
                     .message = MessageId{"root"},
                     .attempt = AttemptId{"first"},
                     .fleet = FleetId{"f"},
                     .asker = AgentId{"a"},
                     .peer = AgentId{"b"},
                     .body = Text::salted("why \"so\"?"),
                     .max_turns = 3,
                     .timeout = 10s,
                     .turn_timeout = 2s,
                     .escalates = true};
};

TEST_CASE_METHOD(DiscussionLedger, "a turn lies in its recipient's inbox as MeshFleet's envelope") {
  decide(question);
  const auto message = call("get_inbox", {{"agent_id", "b"}}).at("messages").at(0);
  CHECK(message.at("correlation_id") == "d");
  CHECK(str(message.at("payload")) ==
        R"({"$meshfleet":"discussion/v1","discussion_id":"d","turn":1,"attempt_id":"first",)"
        R"("reply_to":null,"kind":"question","body":"why \"so\"?","close":false,"policy":)"
        R"({"participants":["a","b"],"max_turns":3,"conversation_deadline":1800000010000,)"
        R"("turn_timeout_ms":2000}})");
}

TEST_CASE_METHOD(DiscussionLedger,
                 "turns alternate, the last is active while it runs, and running out escalates") {
  decide(question);
  CHECK(status() == "open");
  CHECK(decide(waking()) == "AttemptQueued");
  CHECK(decide(waking()).empty());
  CHECK(decide(reply()) == "MessageSent");
  CHECK(decide(reply()) == "second_reply");
  CHECK(decide(waking()) == "AttemptQueued");
  CHECK(state().wakes.back().agent == AgentId{"a"});
  CHECK(status() == "active");

  SECTION("by a reply") { CHECK(decide(reply()) == "MessageSent DiscussionEscalated"); }
  SECTION("by a failure") { CHECK(end_turn() == "AttemptEnded DiscussionEscalated"); }
  CHECK(status() == "exhausted");
  CHECK(decide(waking()) == "terminal_state");
  CHECK(receipts() == std::set<std::string>{"discussion.turn.sent.v1:1",
                                            "discussion.wake.reserved.v1:2",
                                            "discussion.wake.completed.v1:2", "escalate_human"});
  CHECK(caught().empty());
}

TEST_CASE_METHOD(DiscussionLedger,
                 "a closing reply ends a discussion for good, and calls for nobody") {
  question.max_turns = 2;
  question.wake_options = wake_options();
  CHECK(decide(question) == "MessageSent AttemptQueued");
  CHECK(decide(reply(true)) == "MessageSent");
  now += 1h;
  CHECK(status() == "closed");
}

TEST_CASE_METHOD(DiscussionLedger,
                 "a failed turn is spent, and the next may answer the same message") {
  question.wake_options = wake_options();
  decide(question);
  const auto late = reply();
  CHECK(end_turn() == "AttemptEnded");
  CHECK(decide(late) == "attempt_not_active");
  decide(waking());
  decide(reply(true));
  CHECK(state().head().turn.value().number == 3);
}

TEST_CASE_METHOD(DiscussionLedger,
                 "an overdue turn is deadman by the clock alone, and stays so when it ends") {
  question.wake_options = wake_options();
  decide(question);
  now += 2s;
  CHECK(status() == "deadman");
  CHECK(decide(reply()) == "past_deadline");
  end_turn();
  CHECK(status() == "deadman");
  CHECK(receipts().contains("discussion.wake.deadman.v1:2"));
}

TEST_CASE_METHOD(DiscussionLedger, "no turn outlasts its discussion, and none starts after it") {
  decide(question);
  now += 9s;
  decide(waking());
  CHECK(state().wakes.back().slot.deadline == now + 1s);
  decide(reply());
  now += 1s;
  CHECK(status() == "expired");
  CHECK(decide(waking()) == "terminal_state");
}

TEST_CASE_METHOD(DiscussionLedger,
                 "only the right agent is woken or replies, and only to the head") {
  decide(question);
  auto wake = waking();
  CHECK(decide(wake, workers[2]) == "not_allowed");
  wake.expected_head = MessageId{"old"};
  CHECK(decide(wake) == "stale_head");
  wake.agent = AgentId{"a"};
  CHECK(decide(wake) == "wrong_participant");

  decide(waking(), workers[0]);
  auto answer = reply();
  CHECK(decide(answer, workers[0]) == "not_allowed");
  answer.reply_to = MessageId{"old"};
  CHECK(decide(answer) == "stale_head");
  answer.agent = AgentId{"a"};
  CHECK(decide(answer) == "wrong_participant");
  answer.attempt = AttemptId{"other"};
  CHECK(decide(answer) == "not_found");
}

TEST_CASE_METHOD(DiscussionLedger,
                 "an agent is woken only so often in any hour, over all discussions") {
  quota = 2;
  const auto ask = [&] {
    question.discussion = DiscussionId::fresh();
    question.message = MessageId::fresh();
    question.wake_options = wake_options();
    return decide(question);
  };
  ask();
  now += 30min;
  CHECK(ask() == "MessageSent AttemptQueued");
  CHECK(ask() == "quota_exceeded");
  now += 30min;
  CHECK(ask() == "MessageSent AttemptQueued");
  CHECK(ask() == "quota_exceeded");
}

TEST_CASE_METHOD(DiscussionLedger,
                 "an agent that is woken while at its task signs with either key") {
  question.wake_options = wake_options();
  decide(question);
  const auto woken = start(mesh::History{log().read()}.known(
      mesh::keys::attempt(question.wake_options->attempt.attempt)));
  const auto council = propose(3, {{"voters", Names{"a", "b", "c"}}});
  vote(council, "b", true, {{"token", workers[1].secret.token()}});
  vote(council, "b", false, {{"token", woken.secret.token()}});
  CHECK(caught().empty());
}

TEST_CASE_METHOD(DiscussionLedger,
                 "a turn lends no place, and is stopped with the agent that woke it") {
  const auto ask_beyond_the_limit = [&](const Worker& asker, const char* peer) {
    question.discussion = DiscussionId::fresh();
    question.message = MessageId::fresh();
    question.asker = AgentId{asker.id};
    question.peer = AgentId{peer};
    question.wake_options = mesh::WakeOptions{.attempt = {.attempt = AttemptId::fresh(),
                                                          .agent = {},
                                                          .runtime = {},
                                                          .host = {},
                                                          .directory = {},
                                                          .allowance = {}},
                                              .hourly_quota = quota};
    decide(question, asker);
    return mesh::plan_queue(mesh::Present{log().read()}, now).to_start;
  };
  end(workers[1], AgentStatus::complete);
  const auto woken = start(ask_beyond_the_limit(workers[0], "b").at(0));
  CHECK(ask_beyond_the_limit(woken, "c").empty());
  CHECK(decide(mesh::Cancel{.fleet = FleetId{"f"}, .agent = AgentId{"a"}}, workers[0]) ==
        "StopRequested StopRequested");
}

TEST_CASE_METHOD(DiscussionLedger,
                 "neither a message nor a receipt can pose as a part of a discussion") {
  decide(question);
  const auto envelope = call("get_inbox", {{"agent_id", "b"}}).at("messages").at(0).at("payload");
  CHECK_THAT(refusal("send_message", {{"from_agent_id", "b"},
                                      {"to_agent_id", "a"},
                                      {"fleet_id", "f"},
                                      {"type", "result"},
                                      {"payload", envelope}}),
             mentions("envelope"));
  CHECK_THAT(refusal("open_ratification",
                     {{"proposer", "a"}, {"fleet_id", "f"}, {"quorum", 1}, {"subject", envelope}}),
             mentions("envelope"));
  CHECK_THAT(
      refusal("receipt", {{"agent_id", "a"}, {"message_id", "root"}, {"action", "escalate_human"}}),
      mentions("reserved_action"));
  send("b", "a", {{"correlation_id", "d"}});
  CHECK(state().transcript.size() == 1);

  auto forged = state().root();
  forged.message = MessageId{"forged"};
  forged.payload = Text::salted("yes");
  forged.turn = Turn{.number = 2, .attempt = AttemptId{"none"}, .reply_to = question.message};
  forge(Actor::the_operator(), {forged});
  dump();
  CHECK(caught() ==
        Checks{"discussion.derive_invalid", "discussion.invalid_sender", "event.unlawful"});
}

}  // namespace
}  // namespace meshledger::testing
