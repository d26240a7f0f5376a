#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mesh/core/identity.hpp"

namespace meshledger::mesh {

/// The one form of work receipt that there is, and the one system that they come from.
inline constexpr std::string_view work_receipt_schema = "hermes.kanban-result/v1";
inline constexpr std::string_view work_receipt_source = "hermes-kanban";

struct RecordWorkReceipt {
  WorkReceiptRecorded receipt;
};

/// A run has one receipt. The same one again decides nothing, and another is a conflict.
Decision decide(const RuleContext& context, const RecordWorkReceipt& command);

/// How a receipt contradicts itself, if it does.
std::optional<std::string> inconsistency_in(const WorkReceiptRecorded& receipt);

/// A JSON array of `{kind, handle, digest}`, as receipts are hashed and stored with it.
std::string evidence_text(const std::vector<WorkEvidence>& evidence);

}  // namespace meshledger::mesh
