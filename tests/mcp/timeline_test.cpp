#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// The messages that the rows refer to, over all pages.
Names paged(Ledger& ledger, Fields filters) {
  Names messages;
  auto arguments = object_of(filters);
  while (true) {
    const auto page = *ledger.ask("get_timeline", arguments);
    for (const auto& row : as_array(page.at("rows")))
      messages.push_back(str(at_pointer(row, "/refs/message_id")));
    if (page.at("has_more") == false) return messages;
    set_member(arguments, "cursor", page.at("next_cursor"));
  }
}

TEST_CASE("pages have no gap and no repeat, wherever they cut a millisecond") {
  Ledger ledger;
  Names sent;
  for (int count = 0; count < 25; ++count) {
    ledger.now += Duration{count % 4 == 0 ? 1 : 0};
    sent.push_back(ledger.send("a", "b"));
  }
  for (const int limit : {1, 3, 25, 26}) CHECK(paged(ledger, {{"limit", limit}}) == sent);
}

TEST_CASE("the timeline is filtered by fleet, agent, kind and time") {
  Ledger ledger;
  const auto old = ledger.send("a", "b");
  ledger.now += std::chrono::hours{3};
  const auto other = ledger.send("c", "a", {{"fleet_id", "other"}});
  ledger.call("ack_message", {{"agent_id", "b"}, {"message_id", old}});

  CHECK(paged(ledger, {{"fleet_id", "other"}}) == Names{other});
  CHECK(paged(ledger, {{"agent_id", "a"}, {"limit", 1}}) == Names{old, other});
  CHECK(paged(ledger, {{"kind", "receipt"}}) == Names{old});
  CHECK(paged(ledger, {{"from", "2h"}, {"kind", "message"}}) == Names{other});
  CHECK(paged(ledger, {{"to", to_milliseconds(ledger.now)}}) == Names{old});
}

TEST_CASE("a wrong window or cursor is refused by name") {
  Ledger ledger;
  CHECK_THAT(ledger.refusal("get_timeline", {{"from", "yesterday"}}), mentions("'from'"));
  CHECK_THAT(ledger.refusal("get_timeline", {{"from", "1h"}, {"to", "2h"}}), mentions("before"));
  CHECK_THAT(ledger.refusal("get_timeline", {{"cursor", "7"}}), mentions("'cursor'"));
  CHECK_THAT(ledger.refusal("get_timeline", {{"kind", "gossip"}}), mentions("'kind'"));
}

}  // namespace
}  // namespace meshledger::testing
