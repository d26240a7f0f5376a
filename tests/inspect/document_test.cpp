#include "inspect/meshfleet/document.hpp"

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

}  // namespace
}  // namespace meshledger::testing
