#include "mcp/executor/tool_executor.hpp"

#include "mcp/tools/catalog.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

struct Queue : Ledger {
  void submit(std::string_view tool, Json arguments) {
    executor().submit(
        {.tool = *mcp::find_tool(tool),
         .arguments = std::move(arguments),
         .reply = [this](mcp::Answer answer) { answers.push_back(std::move(answer)); }});
  }

  void submit_message(std::string_view to) {
    submit("send_message", object_of({{"from_agent_id", "a"},
                                      {"to_agent_id", to},
                                      {"fleet_id", "f"},
                                      {"type", "alert"},
                                      {"payload", ""}}));
  }

  std::vector<mcp::Answer> answers;
};

TEST_CASE_METHOD(Queue,
                 "commands share a commit, none is answered before it, and a refused one leaves "
                 "the others whole") {
  for (const auto* to : {"b", "*", "b"}) submit_message(to);
  CHECK(answers.empty());
  CHECK(size() == 1);

  executor().commit();
  REQUIRE(answers.size() == 3);
  CHECK(answers[0]);
  CHECK(answers[1].refusal().code == Refusal::no_recipients);
  CHECK(answers[2]);
  CHECK(size() == 3);
}

TEST_CASE_METHOD(Queue, "a commit leaves no lock held, even if a reply submits more") {
  executor().submit({.tool = *mcp::find_tool("sweep_ratifications"),
                     .arguments = JsonObject{},
                     .reply = [this](const mcp::Answer& /*answer*/) { submit_message("b"); }});
  executor().commit();
  CHECK_FALSE(executor().is_writing());
  CHECK(answers.size() == 1);
}

TEST_CASE_METHOD(Queue, "a query sees the commands that came before it") {
  submit_message("b");
  submit("get_inbox", object_of({{"agent_id", "b"}}));
  REQUIRE(answers.size() == 2);
  CHECK(answers[1]->at("messages").at(0).at("id") == answers[0]->at("message_id"));
}

TEST_CASE_METHOD(Queue, "a sighting and its signature are appended after the reply") {
  const auto token = start_agents("f", {"b"}).front().secret.token();
  send("a", "b");
  const auto before = size();
  submit("get_inbox", object_of({{"agent_id", "b"}, {"token", token}}));
  CHECK(answers.size() == 1);
  CHECK(size() == before);
  executor().follow_up();
  CHECK(size() == before + 2);
}

}  // namespace
}  // namespace meshledger::testing
