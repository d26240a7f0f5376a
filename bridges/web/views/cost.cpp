#include "bridges/web/views/cost.hpp"

#include "inspect/costs/cost_report.hpp"
#include "mcp/changes/attributed_checkout.hpp"
#include "schema/limits.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::web {
namespace {

/// Keeps the last few too, which by commit are those of what did not land.
bool shorten(std::vector<inspect::CostLine>& lines, inspect::CostGrouping grouping) {
  if (std::ssize(lines) <= limits::listed_in_view) return false;
  const auto kept_at_end = grouping == inspect::CostGrouping::commit ? 5 : 0;
  lines.erase(lines.begin() + limits::listed_in_view - kept_at_end, lines.end() - kept_at_end);
  return true;
}

}  // namespace

Outcome<mcp::Job::Work> prepare_cost_view(const mcp::Call& call) {
  const auto& log = call.services.log;
  const auto& environment = call.services.worker_settings.environment;
  const auto by = call.arguments.get<std::string>("by");
  const auto grouping = inspect::cost_grouping_named(by.empty() ? "day" : by);
  if (!grouping) return refuse(Refusal::not_found, "costs are not added up by {}", by);
  inspect::CostQuery query{
      .grouping = *grouping,
      .scope = {},
      .from = floor<std::chrono::days>(log.now()) - limits::charted_period + std::chrono::days{1},
      .prices = {},
      .landed_history_of = mcp::landed_history_finder(log, environment)};
  std::optional<std::string> fault;
  try {
    query.prices = settings::PriceTable::load(environment);
  } catch (const std::invalid_argument& mistake) {
    fault = mistake.what();
  }
  return mcp::Job::Work{
      [&log, query, fault, rows = inspect::cost_rows_for(query, call.services.store)](
          const mcp::Job::Client& /*client*/) {
        auto report = inspect::cost_report(log, query, rows);
        const bool is_cut = shorten(report.lines, query.grouping);
        return object_of({{"from", query.from},
                          {"days", limits::charted_period.count()},
                          {"is_cut", is_cut},
                          {"fault", fault}},
                         inspect::json_of(report));
      }};
}

}  // namespace meshledger::web
