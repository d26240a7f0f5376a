// JSON-RPC, down through every tool to the log.

#include <memory>
#include <ranges>

#include <fmt/ranges.h>

#include "mcp/protocol/session.hpp"
#include "mcp/tools/catalog.hpp"
#include "tests/fuzz/readers.hpp"

namespace meshledger::testing::fuzz {
namespace {

/// For `fleet_id` and its like, an id that the ledger has.
std::string word_for(std::string_view key, Ledger& ledger) {
  for (const auto* noun : {"fleet", "agent", "message", "discussion", "run", "task"}) {
    if (key.find(fmt::format("{}_id", noun)) == std::string_view::npos) continue;
    return *ledger.store().ask([&](sqlite::Database& database) {
      return database.first<std::string>(fmt::format("SELECT max(id) FROM {}s", noun));
    });
  }
  return key == "runtime" ? "local-demo" : "a";
}

Json example_of(const Json& schema, std::string_view key, bool is_full, Ledger& ledger) {
  const auto& choices = items_in(member_of(schema, "enum"));
  if (!choices.empty()) return choices.front();
  const auto& type = member_of(schema, "type");
  if (type == "string") return to_json(word_for(key, ledger));
  if (type == "boolean") return false;
  if (type == "array")
    return JsonArray(1, example_of(member_of(schema, "items"), key, is_full, ledger));
  if (type != "object") return number_in(member_of(schema, "minimum")).value_or(1);
  JsonObject example;
  for (const auto& [name, inner] : members_in(member_of(schema, "properties"))) {
    const auto& required = items_in(member_of(schema, "required"));
    if ((is_full && name != "token") || name.ends_with("agent_id") || name == "fleet_id" ||
        std::ranges::count(required, Json(name)) > 0)
      set_member(example, name, example_of(inner, name, is_full, ledger));
  }
  return example;
}

std::string request(std::string_view method, Fields params = {}) {
  return to_text(object_of(
      {{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", object_of(params)}}));
}

std::vector<std::string> seeds() {
  FrozenLedger ledger;
  const auto uri = "meshledger://inbox/" + word_for("agent_id", ledger);
  std::vector seeds{request("initialize", {{"protocolVersion", "2025-03-26"}}) + "\n[" +
                        request("ping") + ',' + request("resources/list") + ']',
                    request("server/discover"), request("resources/read", {{"uri", uri}}),
                    request("resources/subscribe", {{"uri", uri}})};
  for (const auto& tool : mcp::catalog()) {
    const auto schema = listing_of(tool).at("inputSchema");
    for (const bool is_full : {false, true}) {
      seeds.push_back(
          request("tools/call",
                  {{"name", tool.name}, {"arguments", example_of(schema, "", is_full, ledger)}}));
    }
  }
  return seeds;
}

void converse(Ledger& ledger, std::string_view input) {
  auto& executor = ledger.executor();
  mcp::Keyring keyring{executor.services().working_directory, {}};
  const auto services = executor.services().with(keyring, {});
  mcp::Session session{executor, services, {}, [](const Json& reply) {
                         const auto text = to_text(reply);
                         expect(static_cast<bool>(parse_json(text)), "a reply is JSON");
                         const bool blames_the_machine =
                             text.find(R"(\"code\":\"machine_failure\")") != std::string::npos;
                         expect(!blames_the_machine, "no request is the machine's fault: " + text);
                       }};
  for (const auto line : std::views::split(input, '\n'))
    session.receive(std::string_view{line.begin(), line.end()});
  executor.commit();
  session.close();
  session.cancel(1);
  while (executor.jobs().running() > 0) {
    wait_for_input({executor.jobs().descriptor()}, Instant::max());
    executor.jobs().deliver();
  }
  executor.pending_calls().answer_due();
  // A call that still waits has another id, and must not be answered once its session is gone.
  if (executor.pending_calls().size() > 0) {
    ledger.close();
  } else {
    executor.follow_up();
  }
}

}  // namespace

Reader requests() {
  const auto ledger = std::make_shared<std::optional<FrozenLedger>>(std::in_place);
  const auto read = [ledger, goal = (*ledger)->size() + 100](std::string_view input) {
    converse(**ledger, input);
    if ((*ledger)->size() < goal) return;
    (*ledger)->store().advance_fully(ignore_progress);
    const auto caught = (*ledger)->caught();
    expect(caught.empty(), fmt::format("the ledger is clean: {}", fmt::join(caught, ", ")));
    ledger->emplace();
  };
  return {.seeds = seeds(), .read = read};
}

}  // namespace meshledger::testing::fuzz
