#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "projections/sqlite.hpp"

namespace meshledger::projections {

struct TimelineRow {
  std::uint64_t position = 0;
  Time time;
  std::string kind;
  FleetId fleet;
  MessageId message;
  /// Who sent, proposed or responded.
  std::optional<AgentId> agent;
  std::optional<AgentId> recipient;
  std::optional<std::string> action;
  Assurance assurance{};
  std::string summary;

  /// Whether an agent did this about a message. Then the summary ends with 8 characters of its id.
  bool is_response() const { return kind == "receipt" || kind == "seen"; }
};

/// What a timeline does not prove, in MeshFleet's words. `verify` is what checks it.
inline constexpr std::array timeline_nonclaims{"authenticity", "completeness", "tamper_evidence",
                                               "authenticated_provenance", "external_time"};

/// Each part that is set narrows the timeline. Times satisfy `from <= time < to`.
struct TimelineWindow {
  std::optional<FleetId> fleet{};
  /// Keeps the repository's fleets and its councils.
  std::optional<Repository> repository{};
  std::optional<Time> from{};
  std::optional<Time> to{};
};

/// In MeshFleet's order: by time, kind, message, agent and action.
std::vector<TimelineRow> timeline(sqlite::Database& database, const TimelineWindow& window);

}  // namespace meshledger::projections
