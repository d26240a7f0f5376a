#pragma once

#include <map>
#include <string>

#include "approvals/gate/gate.hpp"
#include "platform/formats/json/json.hpp"

/// Formats the gate's decisions, with a row for each commit. All text is safe to print.
namespace meshledger::approvals {

/// Of the lines that a commit adds, how many an agent was seen to write.
struct AgentShare {
  std::size_t added_lines = 0;
  std::size_t agent_lines = 0;
};
/// It lacks the commits whose share is not known.
using AgentShares = std::map<git::CommitId, AgentShare>;

/// Each decision with its evidence, and with its rejection and what to do about it.
std::string explanation_of(const GateDecisions& decisions);
std::string table_of(const GateDecisions& decisions, const AgentShares& shares);
std::string csv_of(const GateDecisions& decisions, const AgentShares& shares);
JsonObject json_of(const GateDecisions& decisions, const AgentShares& shares = {});

}  // namespace meshledger::approvals
