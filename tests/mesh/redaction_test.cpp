#include <fmt/ranges.h>

#include "mesh/redaction/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

struct RedactionLedger : Ledger {
  std::vector<Position> events_of(const std::string& id) {
    const auto snapshot = log().read();
    const mesh::History history{snapshot};
    return with_fingerprints(history, mesh::events_of(history, id));
  }

  std::string rows() { return fmt::to_string(fmt::join(dump(), "\n")); }
};

TEST_CASE_METHOD(RedactionLedger,
                 "a redaction removes the text from the log and the rows, and no hash moves") {
  const auto message = send("a", "b", {{"payload", "hunter2"}});
  const Position end{size()};
  const auto root = log().read().root(end);
  REQUIRE_THAT(rows(), mentions("hunter2"));

  CHECK(redact(events_of(message)) == "TextRedacted");
  CHECK(log().read().stored({1}).value().record.find("hunter2") == std::string_view::npos);
  CHECK_THAT(rows(), !mentions("hunter2"));
  CHECK(at_pointer(call("get_inbox", {{"agent_id", "b"}}), "/messages/0/payload") == "[redacted]");
  CHECK(log().read().root(end) == root);
  CHECK(caught() == Checks{});
  CHECK(redact(events_of(message)) == "nothing_to_redact");
}

TEST_CASE_METHOD(RedactionLedger, "the fingerprint of a keyed request goes with its text") {
  const auto message = send("a", "b", {{"idempotency_key", "k"}});
  CHECK(redact(events_of(message)) == "TextRedacted TextRedacted");
  CHECK_THAT(refusal("send_message", {{"from_agent_id", "a"},
                                      {"to_agent_id", "b"},
                                      {"fleet_id", "f"},
                                      {"type", "handoff"},
                                      {"payload", "hello"},
                                      {"idempotency_key", "k"}}),
             mentions("idempotency_key_reused"));
}

TEST_CASE_METHOD(RedactionLedger,
                 "a redacted council keeps its signed ballots, and can still be settled") {
  const auto workers = start_agents("f", {"a", "b", "lead"});
  const auto council = propose(2, {{"subject", "hunter2"}});
  vote(council, "a", true, {{"token", workers[0].secret.token()}});
  CHECK(redact(events_of(council)) == "TextRedacted TextRedacted");
  CHECK(vote(council, "b", true, {{"token", workers[1].secret.token()}}).at("status") ==
        "ratified");
  CHECK_THAT(rows(), !mentions("hunter2"));
  CHECK(caught() == Checks{});
}

TEST_CASE_METHOD(RedactionLedger, "a worker may not redact, and a prompt that is in use stays") {
  const auto worker = start_agents("f", {"a"}).front();
  const mesh::Redact command{.events = events_of(send("a", "b")), .reason = Text::salted("why")};
  CHECK(decide(command, worker) == "not_allowed");
  CHECK(redact(events_of("a")) == "not_allowed");
  end(worker, AgentStatus::complete);
  CHECK(redact(events_of("a")) == "TextRedacted TextRedacted");
}

TEST_CASE_METHOD(RedactionLedger,
                 "with all of an import redacted, the rows are those of a replay") {
  import(meshfleet_ledger());
  dump();
  for (std::uint64_t index = 0, end = size(); index < end; ++index) redact({{index}});
  const auto live = rows();
  for (const auto* text :
       {"eviction", "on it", "all pass", "'slow", "new cache", "no field", "the change"})
    CHECK_THAT(live, !mentions(text));
  CHECK(caught() == Checks{});
  store().rebuild(ignore_progress);
  CHECK(rows() == live);
}

}  // namespace
}  // namespace meshledger::testing
