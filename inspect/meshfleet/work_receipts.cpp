#include "inspect/meshfleet/work_receipts.hpp"

#include "mesh/work_receipts/rules.hpp"

namespace meshledger::inspect {

StoredWorkReceipt take_work_receipt(std::string_view key, RecordReader& row) {
  const auto evidence = parse_javascript_json(row.require<std::string>("evidence_json"));
  RecordReader parsed{object_of({{"evidence_json", evidence ? *evidence : Json()}})};
  const WorkReceiptRecorded receipt{
      .task = row.require<std::string>("task_id"),
      .run = row.require<std::int64_t>("run_id"),
      .assignee = row.require<std::string>("assignee"),
      .outcome = row.require<WorkOutcome>("terminal_outcome"),
      .result_contract = row.require<ResultContract>("result_contract"),
      .quality_gate = row.require<QualityGate>("quality_gate"),
      .completed_at = row.require<std::int64_t>("completed_at"),
      .evidence = parsed.require<std::vector<WorkEvidence>>("evidence_json"),
      .payload_digest = row.require<Digest>("payload_sha256")};

  const auto source = row.require<std::string>("source");
  if (source != mesh::work_receipt_source ||
      key != fmt::format("{1}{0}{2}{0}{3}", '\0', source, receipt.task, receipt.run))
    throw std::invalid_argument{"its source, task and run are not its key"};
  if (row.peek("key") == key) row.drop("key");
  return {.receipt = receipt,
          .recorded_at = Time{std::chrono::seconds{row.require<std::int64_t>("recorded_at")}}};
}

}  // namespace meshledger::inspect
