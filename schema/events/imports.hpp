#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/formats/time.hpp"
#include "schema/ids.hpp"
#include "schema/states.hpp"
#include "schema/text.hpp"

// The events of an import from MeshFleet as values. events.fbs documents their fields.
namespace meshledger {

struct ImportBegan {
  std::string source;
  std::uint64_t events = 0;
  bool operator==(const ImportBegan&) const = default;
};

struct ImportedDiagnostic {
  std::string severity;
  std::optional<std::string> code{};
  Text message;
  bool operator==(const ImportedDiagnostic&) const = default;
};

struct OutcomeImported {
  AgentId agent;
  AgentStatus status{};
  std::optional<Time> started_at{};
  std::optional<Time> completed_at{};
  std::optional<std::int32_t> pid{};
  std::optional<ResultContract> result_contract{};
  std::optional<StoppedReason> stopped_reason{};
  std::optional<Text> output{};
  std::optional<Text> error{};
  std::vector<ImportedDiagnostic> diagnostics{};
  std::optional<std::string> observed_model{};
  std::optional<std::string> observed_agent{};
  std::optional<std::uint32_t> retry_count{};
  std::optional<std::uint32_t> spawn_attempt{};
  std::vector<std::string> runtimes{};
  std::vector<std::string> artifacts{};
  bool operator==(const OutcomeImported&) const = default;
};

struct InboxImported {
  AgentId agent;
  std::vector<MessageId> added{};
  std::vector<MessageId> removed{};
  bool operator==(const InboxImported&) const = default;
};

struct RemainderImported {
  std::string collection;
  std::string key;
  Text fields;
  bool is_whole = false;
  bool operator==(const RemainderImported&) const = default;
};

struct AgentLost {
  AgentId agent;
  bool operator==(const AgentLost&) const = default;
};

}  // namespace meshledger
