#pragma once

#include <string>

#include "approvals/gate/gate.hpp"
#include "platform/formats/json/json.hpp"

/// Formats the gate's decisions, with a row for each commit. All text is safe to print.
namespace meshledger::approvals {

/// Each decision with its evidence, and with its rejection and what to do about it.
std::string explanation_of(const GateDecisions& decisions);
std::string table_of(const GateDecisions& decisions);
std::string csv_of(const GateDecisions& decisions);
JsonObject json_of(const GateDecisions& decisions);

}  // namespace meshledger::approvals
