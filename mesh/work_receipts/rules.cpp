#include "mesh/work_receipts/rules.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>

#include "mesh/core/event_indexer.hpp"
#include "mesh/replay/redecide.hpp"
#include "platform/formats/quoting.hpp"
#include "platform/formats/unicode.hpp"

namespace meshledger::mesh {
namespace {

bool precedes(const WorkEvidence& one, const WorkEvidence& other) {
  if (one.kind != other.kind) return name_of(one.kind) < name_of(other.kind);
  if (one.handle != other.handle) return precedes_in_utf16(one.handle, other.handle);
  return other.digest && (!one.digest || one.digest->hex() < other.digest->hex());
}

/// As `~/notes` or `C:\notes`, which mean nothing on another machine.
bool is_private_path(std::string_view handle) {
  const bool has_drive = handle.size() > 2 &&
                         std::isalpha(static_cast<unsigned char>(handle[0])) != 0 &&
                         handle[1] == ':' && (handle[2] == '\\' || handle[2] == '/');
  return has_drive || handle.starts_with('~');
}

std::optional<std::string> contradiction_in(const WorkReceiptRecorded& receipt) {
  using enum WorkOutcome;
  const bool is_ok = receipt.result_contract == ResultContract::ok;
  if (receipt.quality_gate == QualityGate::passed && !is_ok)
    return "'quality_gate' passed needs 'result_contract' ok";
  if (receipt.quality_gate == QualityGate::passed && receipt.evidence.empty())
    return "'quality_gate' passed needs some 'evidence'";
  if (receipt.outcome == completed && !is_ok &&
      receipt.result_contract != ResultContract::artifact_missing)
    return "'terminal_outcome' completed needs 'result_contract' ok or artifact_missing";
  if ((receipt.outcome == failed || receipt.outcome == refused) && is_ok)
    return fmt::format("'terminal_outcome' {} excludes 'result_contract' ok",
                       name_of(receipt.outcome));
  return std::nullopt;
}

/// What its `payload_digest` must be. MeshFleet fixes the hashed text, byte for byte.
Digest digest_of(const WorkReceiptRecorded& receipt) {
  auto evidence = receipt.evidence;
  std::ranges::sort(evidence, precedes);
  return sha256({fmt::format(
      R"({{"schema":{},"task_id":{},"run_id":{},"assignee":{},"terminal_outcome":"{}",)"
      R"("result_contract":"{}","quality_gate":"{}","completed_at":{},"evidence":{}}})",
      in_quotes(work_receipt_schema), in_quotes(receipt.task), receipt.run,
      in_quotes(trimmed(receipt.assignee)), name_of(receipt.outcome),
      name_of(receipt.result_contract), name_of(receipt.quality_gate), receipt.completed_at,
      evidence_text(evidence))});
}

}  // namespace

Decision decide(const RuleContext& context, const RecordWorkReceipt& command) {
  const auto& receipt = command.receipt;
  if (const auto flaw = inconsistency_in(receipt))
    return refuse(Refusal::invalid_argument, "{}", *flaw);
  const auto first = context.history.last(keys::work_receipt(receipt.task, receipt.run));
  if (!first) return emit(receipt);
  if (first->payload_digest == receipt.payload_digest) return nothing();

  auto conflict = refuse(Refusal::work_receipt_conflict,
                         "run {} of {} already has a different receipt; use a new 'run_id'",
                         receipt.run, receipt.task);
  conflict.facts = {{"existing_payload_sha256", first->payload_digest.hex()},
                    {"existing_recorded_at", to_seconds(first->time)},
                    {"attempted_payload_sha256", receipt.payload_digest.hex()}};
  return conflict;
}

std::optional<std::string> inconsistency_in(const WorkReceiptRecorded& receipt) {
  for (std::size_t index = 0; index < receipt.evidence.size(); ++index) {
    if (is_private_path(trimmed(receipt.evidence[index].handle)))
      return fmt::format("'evidence[{}].handle' must not start with ~ or a drive letter", index);
  }
  if (auto contradiction = contradiction_in(receipt)) return contradiction;
  if (const auto digest = digest_of(receipt); digest != receipt.payload_digest)
    return fmt::format("'payload_sha256' does not match the other fields, whose hash is {}",
                       digest.hex());
  return std::nullopt;
}

std::string evidence_text(const std::vector<WorkEvidence>& evidence) {
  std::vector<std::string> items;
  items.reserve(evidence.size());
  for (const auto& [kind, handle, digest] : evidence) {
    items.push_back(fmt::format(R"({{"kind":"{}","handle":{}{}}})", name_of(kind),
                                in_quotes(handle),
                                digest ? R"(,"digest":)" + in_quotes(digest->hex()) : ""));
  }
  return fmt::format("[{}]", fmt::join(items, ","));
}

IndexChanges EventIndexer::operator()(const WorkReceiptRecorded& event) const {
  return {.added = {keys::work_receipt(event.task, event.run)}};
}

Decision Redecider::operator()(const WorkReceiptRecorded& event) const {
  return decide(context, RecordWorkReceipt{event});
}

}  // namespace meshledger::mesh
