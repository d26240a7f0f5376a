#include "inspect/meshfleet/rows.hpp"
#include "mcp/executor/tool.hpp"
#include "mesh/work_receipts/rules.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

Property task_argument() {
  return required("task_id", identifier().matching("^t_[A-Za-z0-9]+$"),
                  "The task's id on the board.");
}

Property run_argument() { return required("run_id", integer(1), "Which run of that task."); }

mesh::Key<WorkReceiptRecorded> key_in(const Arguments& args) {
  return mesh::keys::work_receipt(args.get<std::string>("task_id"),
                                  args.get<std::int64_t>("run_id"));
}

WorkReceiptRecorded work_receipt_in(const Arguments& args) {
  WorkReceiptRecorded receipt{.task = args.get<std::string>("task_id"),
                              .run = args.get<std::int64_t>("run_id"),
                              .assignee = trimmed(args.get<std::string>("assignee")),
                              .outcome = args.get<WorkOutcome>("terminal_outcome"),
                              .result_contract = args.get<ResultContract>("result_contract"),
                              .quality_gate = args.get<QualityGate>("quality_gate"),
                              .completed_at = args.get<std::int64_t>("completed_at"),
                              .payload_digest = args.get<Digest>("payload_sha256")};
  for (const auto& item : args.get<std::vector<Arguments>>("evidence")) {
    receipt.evidence.push_back({.kind = item.get<EvidenceKind>("kind"),
                                .handle = item.get<std::string>("handle"),
                                .digest = item.find<Digest>("digest")});
  }
  return receipt;
}

JsonObject json_of(const mesh::Fact<WorkReceiptRecorded>& receipt) {
  return object_of({{"schema", mesh::work_receipt_schema},
                    {"task_id", receipt.task},
                    {"run_id", receipt.run},
                    {"assignee", receipt.assignee},
                    {"terminal_outcome", receipt.outcome},
                    {"result_contract", receipt.result_contract},
                    {"quality_gate", receipt.quality_gate},
                    {"completed_at", receipt.completed_at},
                    {"evidence", inspect::json_in_column(mesh::evidence_text(receipt.evidence))},
                    {"payload_sha256", receipt.payload_digest.hex()},
                    {"source", mesh::work_receipt_source},
                    {"recorded_at", to_seconds(receipt.time)}});
}

Tool record_work_receipt() {
  const auto decide = [](Call& call, const mesh::RuleContext& context) {
    return mesh::decide(context, mesh::RecordWorkReceipt{work_receipt_in(call.arguments)});
  };
  const auto answer = [](const Call& call, const mesh::Accepted& accepted) {
    const auto receipt = accepted.after.history.known(key_in(call.arguments));
    return object_of({{"ok", true},
                      {"inserted", !accepted.events.empty()},
                      {"replayed", accepted.events.empty()},
                      {"recorded_at", to_seconds(receipt.time)},
                      {"receipt", json_of(receipt)}});
  };
  const auto evidence =
      object({required("kind", one_of<EvidenceKind>(), "The kind of evidence."),
              required("handle", words(limits::handle_bytes),
                       "Where to find the evidence. It must not start with ~ or a drive letter."),
              optional("digest", sha256_hex(), "The SHA-256 of the evidence.")});
  return {
      .name = "record_work_receipt",
      .toolsets = {Toolset::audit},
      .description =
          "Record the result of one run of a Hermes Kanban task. Repeating a receipt is harmless, "
          "and a different receipt for the same run is refused.",
      .input = object(
          {required("schema", one_of({mesh::work_receipt_schema}),
                    "The version of the receipt's format."),
           task_argument(), run_argument(), required("assignee", identifier(), "Who did the work."),
           required("terminal_outcome", one_of<WorkOutcome>(),
                    "completed needs result_contract ok or artifact_missing. failed and refused "
                    "exclude ok."),
           required("result_contract", one_of<ResultContract>(),
                    "Whether the run delivered a valid result."),
           required("quality_gate", one_of<QualityGate>(),
                    "passed needs result_contract ok, and some evidence."),
           required("completed_at", integer(1), "In epoch seconds."),
           required("evidence", list_of(evidence, 0, limits::evidence_per_receipt),
                    "Evidence that the work was done."),
           required("payload_sha256", sha256_hex(),
                    "The SHA-256 of the other nine arguments as compact JSON, in this order, with "
                    "assignee trimmed and evidence sorted by kind, handle and digest.")}),
      .handler = Command{.decide = decide, .answer = answer},
      .is_idempotent = true,
  };
}

Tool get_work_receipt() {
  const auto answer = [](Call& call) -> Result {
    const auto& args = call.arguments;
    if (const auto receipt = mesh::History{call.services.log.read()}.last(key_in(args)))
      return object_of({{"ok", true}, {"receipt", json_of(*receipt)}});
    return refuse(Refusal::unknown_work_receipt, "there is no receipt for run {} of {}",
                  args.get<std::int64_t>("run_id"), args.get<std::string>("task_id"));
  };
  return {
      .name = "get_work_receipt",
      .toolsets = {Toolset::audit},
      .description = "Return the receipt of one run of a Hermes Kanban task.",
      .input = object({required("source", one_of({mesh::work_receipt_source}), "The board."),
                       task_argument(), run_argument()}),
      .handler = Query{answer},
      .reach = Reach::general,
  };
}

}  // namespace

std::vector<Tool> work_receipt_tools() { return {record_work_receipt(), get_work_receipt()}; }

}  // namespace meshledger::mcp
