#include "mcp/tools/catalog.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

constexpr std::string_view record = "record_work_receipt";

TEST_CASE_METHOD(Ledger, "a run has one receipt: the same is a replay, and another a conflict") {
  const auto receipt = work_receipt();
  const auto stored =
      object_of({{"source", "hermes-kanban"}, {"recorded_at", 1'800'000'000}}, receipt);
  const auto reply = [&](bool is_new) {
    return object_of({{"ok", true},
                      {"inserted", is_new},
                      {"replayed", !is_new},
                      {"recorded_at", 1'800'000'000},
                      {"receipt", stored}});
  };
  CHECK(*ask(record, receipt) == reply(true));
  now += std::chrono::minutes{1};
  CHECK(*ask(record, receipt) == reply(false));

  const auto rival = work_receipt({{"assignee", "bob"}});
  auto conflict = mcp::json_of(*mcp::find_tool(record), ask(record, rival).refusal());
  CHECK(conflict.at("error") == "work_receipt_conflict");
  CHECK_THAT(str(conflict.at("detail")), mentions("run 1 of t_1"));
  CHECK(conflict.at("existing_payload_sha256") == receipt.at("payload_sha256"));
  CHECK(conflict.at("attempted_payload_sha256") == rival.at("payload_sha256"));
  CHECK(conflict.at("existing_recorded_at") == 1'800'000'000);
  CHECK(size() == 2);

  CHECK(call("get_work_receipt", {{"source", "hermes-kanban"}, {"task_id", "t_1"}, {"run_id", 1}})
            .at("receipt") == stored);
  CHECK_THAT(
      refusal("get_work_receipt", {{"source", "hermes-kanban"}, {"task_id", "t_1"}, {"run_id", 2}}),
      mentions("unknown_work_receipt"));
}

TEST_CASE_METHOD(Ledger, "the hash is of the trimmed assignee and the sorted evidence") {
  auto receipt = work_receipt({{"evidence", json(fmt::format(R"([
      {{"kind": "artifact", "handle": "z"}}, {{"kind": "attachment", "handle": "😀"}},
      {{"kind": "attachment", "handle": "～"}}, {{"kind": "attachment", "handle": "～", "digest": "{}"}},
      {{"kind": "git_commit", "handle": "a\"\n"}}])",
                                                             Digest{}.hex()))}});
  std::ranges::reverse(as_array(receipt.at("evidence")));
  set_member(receipt, "assignee", " ada ");
  CHECK(ask(record, receipt)->at("receipt").at("assignee") == "ada");
  set_member(receipt, "run_id", 2);
  CHECK_THAT(refusal_of(record, receipt), mentions("'payload_sha256' does not match"));
}

TEST_CASE_METHOD(Ledger, "a receipt that contradicts itself is refused") {
  const auto with_handle = [](const char* handle) {
    return work_receipt(
        {{"evidence", JsonArray(1, object_of({{"kind", "artifact"}, {"handle", handle}}))}});
  };
  const std::vector<std::pair<JsonObject, std::string>> cases{
      {work_receipt({{"result_contract", "artifact_missing"}}),
       "passed needs 'result_contract' ok"},
      {work_receipt({{"evidence", JsonArray{}}}), "passed needs some 'evidence'"},
      {work_receipt({{"quality_gate", "failed"}, {"result_contract", "absent"}}),
       "completed needs"},
      {work_receipt({{"terminal_outcome", "failed"}}), "failed excludes"},
      {work_receipt({{"terminal_outcome", "refused"}}), "refused excludes"},
      {work_receipt({{"task_id", "t_"}}), "'task_id' must be"},
      {with_handle("~/notes"), "'evidence[0].handle'"},
      {with_handle("C:\\notes"), "'evidence[0].handle'"}};
  for (const auto& [receipt, fault] : cases)
    CHECK_THAT(refusal_of(record, receipt), mentions(fault));
  CHECK(ask(record, with_handle("https://example.com/a")));
}

}  // namespace
}  // namespace meshledger::testing
