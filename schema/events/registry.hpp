#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/events/review_terms.hpp"
#include "schema/ids.hpp"
#include "schema/states.hpp"
#include "schema/text.hpp"

// The events of capabilities, templates and work receipts as values. events.fbs documents their
// fields.
namespace meshledger {

struct CapabilityRegistered {
  AgentId agent;
  FleetId fleet;
  std::string role;
  std::vector<std::string> skills;
  std::optional<std::string> model{};
  std::optional<double> context_window{};
  bool operator==(const CapabilityRegistered&) const = default;
};

struct RoutingOutcomeRecorded {
  AgentId agent;
  std::string capability_key;
  bool success = false;
  bool operator==(const RoutingOutcomeRecorded&) const = default;
};

struct TemplateAgent {
  std::string role;
  Text prompt;
  std::optional<std::string> agent_file{};
  std::optional<std::string> runtime{};
  std::optional<std::string> model{};
  std::optional<FileAccess> access{};
  std::optional<std::string> cwd{};
  std::optional<Isolation> isolation{};
  std::optional<std::string> workspace_binding{};
  std::optional<bool> expects_artifact{};
  std::optional<std::string> base{};
  std::optional<ReviewTerms> review{};
  bool operator==(const TemplateAgent&) const = default;
};

struct TemplateSaved {
  TemplateId id;
  std::string name;
  std::uint32_t version = 1;
  Text description;
  std::vector<TemplateAgent> agents;
  std::optional<Repository> repository{};

  static std::string key_of(std::string_view name, std::uint32_t version) {
    return fmt::format("{}@v{}", name, version);
  }
  std::string key() const { return key_of(name, version); }
  bool operator==(const TemplateSaved&) const = default;
};

struct WorkEvidence {
  EvidenceKind kind{};
  std::string handle;
  std::optional<Digest> digest{};
  bool operator==(const WorkEvidence&) const = default;
};

struct WorkReceiptRecorded {
  std::string task;
  std::int64_t run = 1;
  std::string assignee;
  WorkOutcome outcome{};
  ResultContract result_contract{};
  QualityGate quality_gate{};
  std::int64_t completed_at = 1;
  std::vector<WorkEvidence> evidence{};
  Digest payload_digest{};
  bool operator==(const WorkReceiptRecorded&) const = default;
};

}  // namespace meshledger
