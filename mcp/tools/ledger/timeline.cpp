#include "projections/queries/timeline.hpp"

#include "inspect/views/json_views.hpp"
#include "mcp/executor/repository_scope.hpp"
#include "mcp/tools/page.hpp"
#include "mcp/tools/window.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::mcp {
namespace {

using namespace schemas;

/// A council's summary has its whole subject.
constexpr std::size_t longest_summary = 200;

Outcome<projections::TimelineWindow> window_in(const Call& call) {
  const auto& args = call.arguments;
  const auto times = Window::in(call);
  if (!times) return times.refusal();
  projections::TimelineWindow window{.fleet = args.find<FleetId>("fleet_id"),
                                     .from = times->from,
                                     .to = times->to,
                                     .agent = args.find<AgentId>("agent_id"),
                                     .kind = args.find<std::string>("kind"),
                                     .scope = call.scope};
  if (const auto cursor = args.find<std::string>("cursor")) {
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
  Page page{call.arguments.find<std::int64_t>("limit")};
  window->most_rows = page.fetch_count();
  auto rows = call.services.store.ask(projections::timeline, *window);
  const auto log = call.services.log.read();
  for (auto& row : rows) {
    row.summary = cut(projections::logged_summary(mesh::History{log}, row), longest_summary);
    if (!page.add(inspect::json_of(row), {row.position})) break;
  }
  return page.closing(noting_scope(call, inspect::json_of(*window, page.items())));
}

Tool get_timeline() {
  return {
      .name = "get_timeline",
      .toolsets = {Toolset::audit},
      .description =
          "List messages, who saw them, receipts, councils, letters, test runs, landings and the "
          "steps of runs in time order, a page at a time.",
      .input = object({
          optional("fleet_id", fleet_reference(), "Only this fleet's rows."),
          optional("agent_id", agent_reference(), "Only what this agent did, or was sent."),
          optional("kind",
                   one_of({projections::timeline_kinds.begin(), projections::timeline_kinds.end()}),
                   "Only rows of this kind."),
          from_argument(),
          to_argument(),
          limit_argument("By default, what fits in 8 KB."),
          cursor_argument(),
      }),
      .handler = Query{page_of},
      .reach = Reach::listed,
  };
}

}  // namespace

std::vector<Tool> timeline_tools() { return {get_timeline()}; }

}  // namespace meshledger::mcp
