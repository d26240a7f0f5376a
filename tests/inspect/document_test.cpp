#include "inspect/meshfleet/document.hpp"

#include "inspect/meshfleet/audit.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

// A search of the messages or the receipts for each message would take billions of comparisons.
TEST_CASE("each of 60,000 messages in a legacy ledger is found with its backfilled receipt") {
  constexpr std::size_t count = 60'000;
  JsonObject messages;
  for (std::size_t index = 0; index < count; ++index) {
    append_member(messages, fmt::format("m{}", index),
                  object_of({{"to_agent_id", "a"}, {"acknowledged", true}}));
  }
  const inspect::Document document{object_of({{"messages", std::move(messages)}})};

  std::size_t complete = 0;
  document.for_each_thread([&](const inspect::Thread& thread) {
    const auto& receipt = document.receipt(thread.key + ":a:ack");
    if (thread.record && thread.receipts.size() == 1 &&
        text_in(member_of(receipt, "message_id")) == thread.key)
      ++complete;
  });
  CHECK(complete == count);
}

// A search of the message's keys for each receipt would take billions of comparisons.
TEST_CASE("each of 40,000 receipts is compared with a message that has 100,000 keys") {
  constexpr std::size_t count = 40'000;
  JsonObject message;
  for (int index = 0; index < 100'000; ++index)
    append_member(message, fmt::format("k{:08}", index), 0);
  append_member(message, "timestamp", 2);
  JsonObject receipts;
  for (std::size_t index = 0; index < count; ++index) {
    const auto action = fmt::to_string(index);
    append_member(
        receipts, "m:a:" + action,
        object_of({{"message_id", "m"}, {"agent_id", "a"}, {"action", action}, {"timestamp", 1}}));
  }
  const inspect::Document document{object_of(
      {{"messages", object_of({{"m", std::move(message)}})}, {"receipts", std::move(receipts)}})};

  inspect::Report report{2 * count};
  inspect::audit_records(document, {.now = Time{}}, report, [] {});
  const auto is_early = [](const inspect::Finding& finding) {
    return finding.check().id() == "receipt.before_message";
  };
  CHECK(std::cmp_equal(std::ranges::count_if(report.caught.kept(), is_early), count));
}

}  // namespace
}  // namespace meshledger::testing
