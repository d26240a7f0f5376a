#include "projections/timeline.hpp"

#include "inspect/json_views.hpp"
#include "inspect/terminal.hpp"
#include "inspect/time_text.hpp"
#include "mcp/tool.hpp"
#include "schema/limits.hpp"

namespace meshledger::mcp {
namespace {

using namespace shapes;

/// A council's summary has its whole subject.
constexpr std::size_t longest_summary = 200;

Outcome<projections::TimelineWindow> window_in(const Call& call) {
  const auto& given = call.arguments;
  projections::TimelineWindow window{.fleet = given.find<FleetId>("fleet_id"),
                                     .agent = given.find<AgentId>("agent_id"),
                                     .kind = given.find<std::string>("kind")};
  for (const auto& [name, bound] : {std::pair{"from", &window.from}, {"to", &window.to}}) {
    const auto text = given.find<std::string>(name);
    if (!text) continue;
    const auto time = inspect::parse_time(*text, call.services.log.now());
    if (!time) return refuse(Refusal::invalid_argument, "'{}': {}", name, time.refusal().message);
    *bound = *time;
  }
  if (window.from && window.to && window.from >= window.to)
    return refuse(Refusal::invalid_argument, "'from' must be before 'to'");

  if (const auto cursor = given.find<std::string>("cursor")) {
    window.after = Position{from_decimal<std::uint64_t>(*cursor).value_or(0)};
    if (!call.services.store.ask(projections::has_timeline_row, *window.after)) {
      return refuse(Refusal::invalid_argument,
                    "'cursor' must be the next_cursor of an earlier page");
    }
  }
  return window;
}

Result page_of(Call& call) {
  auto window = window_in(call);
  if (!window) return window.refusal();
  const auto limit = call.arguments.find<std::int64_t>("limit").value_or(limits::usual_page_rows);
  window->most_rows = limit + 1;
  auto rows = call.services.store.ask(projections::timeline, *window);
  const bool has_more = std::ssize(rows) > limit;
  if (has_more) rows.pop_back();

  for (auto& row : rows) row.summary = inspect::cut(row.summary, longest_summary);
  auto page = inspect::json_of(*window, inspect::json_of_each(rows));
  page["has_more"] = has_more;
  if (has_more) page["next_cursor"] = fmt::to_string(rows.back().position);
  return page;
}

Tool get_timeline() {
  return {
      .name = "get_timeline",
      .description =
          "List messages, sightings, receipts and councils by time, a page at a time. While "
          "has_more "
          "is true, call again with the same filters and the next_cursor.",
      .input = object({
          optional("fleet_id", identifier(), "Only this fleet's."),
          optional("agent_id", identifier(), "Only what this agent did, or was sent."),
          optional("kind",
                   one_of({projections::timeline_kinds.begin(), projections::timeline_kinds.end()}),
                   "Only rows of this kind."),
          optional("from", moment(),
                   "The start: epoch milliseconds, 2026-01-31T09:30:00Z, or 2h for two hours ago."),
          optional("to", moment(), "The end, which is left out."),
          optional("limit", integer(1, limits::most_page_rows), "Rows in a page. 20 by default."),
          optional("cursor", identifier(), "The next_cursor of the page before."),
      }),
      .handler = Query{page_of},
  };
}

}  // namespace

std::vector<Tool> timeline_tools() { return {get_timeline()}; }

}  // namespace meshledger::mcp
