#include "platform/formats/json/writer.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

constexpr std::size_t eight_kilobytes = 8000;

std::size_t printed_size(const Json& reply) { return to_indented_text(reply).size(); }

/// Follows the cursors to the end, and returns `key` of every item of `list`.
Names walk(Ledger& ledger, std::string_view tool, JsonObject arguments, std::string_view list,
           std::string_view key) {
  const bool is_wait = tool == "wait_for_message";
  Names values;
  while (true) {
    const Json reply = *ledger.ask(tool, arguments);
    if (!has_member(arguments, "limit")) CHECK(printed_size(reply) < eight_kilobytes);
    for (const auto& item : as_array(reply.at(list))) values.push_back(str(item.at(key)));
    if (reply.at("has_more") == false) return values;
    CHECK(str(reply.at("note")).find("cursor") != std::string::npos);
    set_member(arguments, is_wait ? "after" : "cursor",
               reply.at(is_wait ? "cursor" : "next_cursor"));
  }
}

TEST_CASE("paging gives every message once, in replies of under 8 KB") {
  Ledger ledger;
  Names ids;
  for (std::size_t index = 0; index < 120; ++index) {
    const auto size = index % 40 == 7 ? std::size_t{60000} : index * 5;
    ids.push_back(
        ledger.send("a", "b", {{"payload", std::string(size, index % 2 == 0 ? 'x' : '\x01')}}));
  }
  CHECK(walk(ledger, "wait_for_message", object_of({{"agent_id", "b"}}), "messages", "id") == ids);
  CHECK(walk(ledger, "get_inbox", object_of({{"agent_id", "b"}, {"limit", 40}}), "messages",
             "id") == ids);
  CHECK(walk(ledger, "get_timeline", {}, "rows", "kind").size() == ids.size());
  CHECK(as_array(ledger.call("get_inbox", {{"agent_id", "b"}}).at("messages")).size() ==
        ids.size());
  std::ranges::reverse(ids);
  CHECK(walk(ledger, "search_messages", object_of({{"agent_id", "b"}}), "messages", "id") == ids);
}

TEST_CASE("fleets and results come a page at a time, with whole counts") {
  Ledger ledger;
  const auto workers = ledger.start_agents("f", {"a", "b", "c"});
  ledger.supervise(workers);
  ledger.start_agents("g", {"d"});
  ledger.start_agents("h", {"e"});
  ledger.end(workers[2], AgentStatus::interrupted);
  CHECK(walk(ledger, "list_fleets", object_of({{"limit", 2}}), "fleets", "id") ==
        Names{"f", "g", "h"});
  CHECK(walk(ledger, "collect_results", object_of({{"fleet_id", "f"}, {"limit", 2}}), "results",
             "agent_id") == Names{"a", "b", "c"});
  const auto first = ledger.call("collect_results", {{"fleet_id", "f"}, {"limit", 1}});
  CHECK(first.at("total") == 3);
  CHECK(first.at("lost") == 1);
}

TEST_CASE("a cursor that no reply gave is refused") {
  Ledger ledger;
  for (const auto* cursor : {"soon", "-1", "999"})
    CHECK(ledger.refusal("wait_for_message", {{"agent_id", "b"}, {"after", cursor}})
              .starts_with("invalid_argument: 'after'"));
}

TEST_CASE("a message counts as seen only once its recipient has had all of it") {
  Ledger ledger;
  const auto bob = ledger.join("bob");
  const auto id = ledger.send("a", bob.id, {{"payload", std::string(20000, 'x')}});
  const auto is_seen_after = [&](std::string_view tool, Fields arguments) {
    ledger.call(tool, arguments);
    ledger.executor().follow_up();
    return at_pointer(ledger.call("get_receipts", {{"message_id", id}}), "/delivery/0")
        .contains("seen_at");
  };
  CHECK_FALSE(is_seen_after("wait_for_message", {{"token", bob.token}}));
  CHECK_FALSE(is_seen_after("catch_up", {{"token", bob.token}}));
  CHECK_FALSE(
      is_seen_after("search_messages", {{"message_id", id}, {"token", ledger.join("eve").token}}));
  CHECK(is_seen_after("search_messages", {{"message_id", id}, {"token", bob.token}}));
}

TEST_CASE("catch_up tells an agent of its peers, mail, votes, claims and task") {
  Ledger ledger;
  ledger.make_repository();
  const auto workers = ledger.start_agents("f", {"a", "b"});
  ledger.supervise(workers);
  const auto token = workers[1].secret.token();
  const auto open = ledger.propose(2, {{"proposer", "a"}, {"voters", Names{"a", "b"}}});
  const auto voted = ledger.propose(2, {{"proposer", "a"}, {"voters", Names{"a", "b"}}});
  ledger.vote(voted, "b", true, {{"token", token}});
  ledger.call("ack_message", {{"message_id", open}, {"token", token}});
  ledger.call("claim_paths", {{"paths", Names{"mine"}}, {"token", token}});
  ledger.call("claim_paths", {{"paths", Names{"theirs"}}, {"agent_id", "a"}, {"reason", "why"}});

  const auto briefing = ledger.call("catch_up", {{"token", token}});
  const auto only = [&](const char* list, const char* key) {
    REQUIRE(as_array(briefing.at(list)).size() == 1);
    return str(briefing.at(list).at(0).at(key));
  };
  CHECK(briefing.at("agent_id") == "b");
  CHECK(only("peers", "role") == "a-role");
  CHECK(only("messages", "id") == voted);
  CHECK(only("votes", "message_id") == open);
  CHECK(only("claims", "path") == "mine");
  CHECK(only("claimed_by_others", "reason") == "why");
  CHECK(only("tasks", "prompt") == "work");
  CHECK(ledger.call("catch_up", {{"agent_id", "typo"}}).at("warning") ==
        "'typo' is not a known agent");
  CHECK(
      ledger.refusal("catch_up", {{"agent_id", "a"}, {"token", token}}).starts_with("not_allowed"));
}

TEST_CASE("catch_up stays short in a crowded fleet, and says what it left out") {
  Ledger ledger;
  ledger.make_repository();
  const auto self = ledger.join("self");
  for (int index = 0; index < 60; ++index) {
    const auto peer = ledger.join(fmt::format("{:0100}", index));
    ledger.call("open_ratification", {{"subject", std::string(9000, 's')},
                                      {"quorum", 1},
                                      {"voters", Names{"self"}},
                                      {"token", peer.token}});
    for (const auto* token : {&peer.token, &self.token})
      ledger.call(
          "claim_paths",
          {{"paths", Names{fresh_uuid()}}, {"reason", std::string(500, 'r')}, {"token", *token}});
  }
  const auto briefing = ledger.call("catch_up", {{"token", self.token}});
  CHECK(printed_size(briefing) < eight_kilobytes);
  for (const auto* list : {"peers", "messages", "votes", "claims", "claimed_by_others"})
    CHECK(as_array(briefing.at(list)).size() + briefing.at("omitted").at(list).get<std::size_t>() ==
          60);
  CHECK(walk(ledger, "catch_up", object_of({{"token", self.token}, {"section", "peers"}}), "peers",
             "name")
            .size() == 60);
}

}  // namespace
}  // namespace meshledger::testing
