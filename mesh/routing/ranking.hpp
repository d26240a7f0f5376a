#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/routing/scorer.hpp"
#include "platform/formats/time.hpp"

/// Advice on where a task should run, from what the caller says of its candidates and nothing
/// else. docs/reference/advice.md specifies it.
namespace meshledger::mesh::advice {

using Tags = std::set<std::string>;
using Codes = std::vector<std::string_view>;

/// In both of these, a task admits its own level and those before it.
enum class Privacy : std::uint8_t { local_only, network_ok, unrestricted };
enum class Locality : std::uint8_t { same_host, same_fleet, any };

/// A budget that resets later than this is in no hurry to be used.
inline constexpr Duration reset_horizon = std::chrono::weeks{1};

struct Task {
  Tags required_capabilities;
  Tags optional_capabilities;
  Privacy privacy{};
  Locality locality{};
  std::optional<std::string> coordination;
  Tags policy_tags;
  std::optional<std::int64_t> least_context;
  Tags quality_tags{};
};

struct Budget {
  struct Window {
    Time start;
    Time end;
  };

  double used = 0;
  double total = 1;
  std::optional<Window> window;

  double utilization() const { return used / total; }
};

struct Candidate {
  std::string id;
  Tags capabilities;
  Privacy privacy{};
  Locality locality{};
  Tags coordination_modes;
  Tags policy_tags;
  std::optional<std::int64_t> context_window;
  std::optional<TrackRecord> outcomes;
  /// Absent unless it was measured.
  std::optional<Budget> budget;
  Tags quality_tags;
};

struct Ranked {
  /// Its place in the input.
  std::size_t candidate = 0;
  double fit = 1;
  double outcomes = 1;
  double adjustment = 1;
  std::optional<double> urgency{};
  std::optional<double> utilization{};
  std::string_view budget_status{};
  Codes codes{};

  double score() const { return fit * outcomes * adjustment; }
};

struct Excluded {
  std::size_t candidate = 0;
  Codes codes;
};

struct Ranking {
  /// All that pass every gate, best first.
  std::vector<Ranked> ranked;
  /// In the order of the input.
  std::vector<Excluded> excluded;
};

/// With `now`, a tie goes to the budget that has the most to lose at its next reset.
Ranking rank(const Task& task, std::span<const Candidate> candidates, std::optional<Time> now);

}  // namespace meshledger::mesh::advice
