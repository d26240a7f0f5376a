#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/costs/destinations.hpp"
#include "projections/store/store.hpp"
#include "settings/prices.hpp"

namespace meshledger::inspect {

enum class CostGrouping : std::uint8_t { day, repo, fleet, agent, model, commit };
inline constexpr auto cost_grouping_names =
    std::to_array<std::string_view>({"day", "repo", "fleet", "agent", "model", "commit"});

std::optional<CostGrouping> cost_grouping_named(std::string_view name);

struct CostQuery {
  CostGrouping grouping{};
  mesh::Scope scope;
  Time from{};
  /// For what has tokens and no cost.
  settings::PriceTable prices;
  LandedHistoryFinder landed_history_of;
};

struct CostLine {
  /// A date, a repository, a model, an id, or where spending went that is in no commit.
  std::string key;
  /// A fleet's or an agent's name, or a commit's subject. It may be anybody's text.
  std::string title{};
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  /// Millionths of a dollar, for the part whose cost is known.
  std::int64_t known_cost = 0;
  /// The rest: tokens that have no price, and attempts whose host told nothing.
  std::int64_t unpriced_tokens = 0;
  std::int64_t unreported_attempts = 0;

  bool is_known() const { return unpriced_tokens == 0 && unreported_attempts == 0; }
  /// As in "$1.24", "at least $1.24" or "unknown".
  std::string cost_in_words() const;
};

struct CostReport {
  CostGrouping grouping{};
  /// Days in their order, and else the dearest first. Commits come before what is in none.
  std::vector<CostLine> lines{};
  CostLine total{.key = "total"};
  /// For `commit`: what is in a commit, and what is not. What could not be traced is in neither.
  CostLine landed{.key = "landed"};
  CostLine unlanded{.key = "not landed"};
  std::vector<std::string> unpriced_models{};
};

std::vector<projections::CostRow> cost_rows_for(const CostQuery& query, projections::Store& store);
/// It reads no table, so it can run on any thread. By commit it runs git, which can be slow.
CostReport cost_report(const eventlog::Log& log, const CostQuery& query,
                       std::vector<projections::CostRow> rows);

JsonObject json_of(const CostReport& report);
std::string csv_of(const CostReport& report);

}  // namespace meshledger::inspect
