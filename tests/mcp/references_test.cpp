#include <set>

#include "mcp/executor/repository_scope.hpp"
#include "mcp/tools/catalog.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

void add_unchecked_ids(const mcp::InputSchema& schema, std::set<std::string_view>& names) {
  if (schema.element) add_unchecked_ids(*schema.element, names);
  for (const auto& property : schema.properties) {
    add_unchecked_ids(*property.schema, names);
    if (property.name.ends_with("_id") &&
        property.schema->reference_kind == mcp::InputSchema::ReferenceKind::none)
      names.insert(property.name);
  }
}

TEST_CASE("every id that a tool takes is resolved, and checked against a token's repository") {
  for (const auto& tool : mcp::catalog()) {
    // An adviser has no ledger, and a work receipt's ids are a Kanban board's.
    if (std::holds_alternative<mcp::Advice>(tool.handler) || tool.name.ends_with("work_receipt"))
      continue;
    std::set<std::string_view> names;
    add_unchecked_ids(tool.input, names);
    names.erase("correlation_id");
    CAPTURE(tool.name, names);
    CHECK(names.empty());
    CHECK(mcp::is_confined(tool) == (tool.name != "subscribe_events"));
  }
}

TEST_CASE("a tool that says nothing of its reach takes no token") {
  Ledger ledger;
  auto tool = *mcp::find_tool("list_fleets");
  tool.reach = mcp::Reach::named;
  const auto answer =
      ledger.executor().call(tool, object_of({{"token", ledger.join("alice").token}}));
  REQUIRE_FALSE(answer);
  CHECK(answer.refusal().code == Refusal::not_allowed);
}

TEST_CASE("a short id that two agents have is refused with both") {
  Ledger ledger;
  ledger.start_agents("f", {"one-0123abcd", "two-0123abcd", "three-4567abcd"});
  const auto refusal = ledger.refusal("get_inbox", {{"agent_id", "0123abcd"}});
  CHECK(refusal.ends_with("two-0123abcd (of fleet f), one-0123abcd (of fleet f)"));
  ledger.send("a", "4567abcd");
  CHECK(
      items_in(ledger.call("get_inbox", {{"agent_id", "three-4567abcd"}}).at("messages")).size() ==
      1);
}

}  // namespace
}  // namespace meshledger::testing
