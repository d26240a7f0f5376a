#include "cli/daily/dashboard/board.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/ranges.h>

#include "cli/daily/dashboard/fleet_events.hpp"
#include "inspect/views/event_views.hpp"
#include "inspect/views/text_views.hpp"
#include "mcp/status/alerts.hpp"
#include "mcp/status/fleet_status.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "projections/queries/summaries.hpp"
#include "schema/limits.hpp"
#include "schema/usage.hpp"

namespace meshledger::cli::dashboard {
namespace {

using Cells = std::vector<std::string>;
using Topic = Panel::Topic;
using enum Line::Tone;

constexpr std::size_t longest_name = 32;

std::string brief(std::string_view text) { return cut(text, longest_name); }

std::string on_one_line(std::string_view text) {
  auto line = cut(text, limits::preview_characters);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::string spending(std::optional<std::int64_t> tokens, const CostSum& cost) {
  if (!tokens) return "";
  if (cost.is_unknown()) return fmt::to_string(*tokens);
  return fmt::format("{} ({})", *tokens, cost.in_words());
}

/// `aligned` has the heading, and then a line for each tone.
Panel panel_of(Topic topic, std::string title, const std::string& aligned,
               const std::vector<Line::Tone>& tones) {
  Panel panel{.topic = topic, .title = std::move(title)};
  std::istringstream lines{aligned};
  std::getline(lines, panel.heading);
  for (const auto tone : tones) {
    auto& line = panel.lines.emplace_back(Line{.text = "", .tone = tone});
    std::getline(lines, line.text);
  }
  return panel;
}

struct Table {
  explicit Table(Cells heading) : rows{std::move(heading)} {}

  void add(Line::Tone tone, Cells cells) {
    tones.push_back(tone);
    rows.push_back(std::move(cells));
  }

  Panel as(Topic topic, std::string title) const {
    return panel_of(topic, std::move(title), columns(rows), tones);
  }

  std::vector<Cells> rows;
  std::vector<Line::Tone> tones;
};

Panel attention_panel(const mcp::Alerts& alerts, const std::optional<FleetId>& fleet) {
  using Kind = mcp::Alert::Kind;
  Table table{{"WHAT", "WHO", "FLEET", "SINCE OR DUE", "DETAIL"}};
  for (const auto& concern : alerts.concerns) {
    if (fleet && concern.fleet != fleet) continue;
    table.add(concern.kind <= Kind::unjudged ? bad : wary,
              {std::string{concern.kind_name()}, brief(concern.subject),
               short_form(concern.fleet.str()), format_time(concern.time), concern.detail});
  }
  for (const auto& [terms, tally, people] : alerts.votes) {
    if (people.empty() || (fleet && terms.fleet != fleet)) continue;
    const auto is_its_landing = [&id = terms.council](const mcp::Alert& concern) {
      return concern.kind == Kind::awaiting_approval && concern.message == id;
    };
    if (std::ranges::any_of(alerts.concerns, is_its_landing)) continue;
    table.add(wary, {"vote", brief(fmt::format("{}", fmt::join(people, ", "))),
                     short_form(terms.fleet.str()), format_time(terms.time),
                     fmt::format("council {}: {}", short_form(terms.council.str()),
                                 on_one_line(terms.subject.content()))});
  }
  return table.as(Topic::attention, "Needs attention");
}

std::vector<projections::FleetOverview> fleets_for(sqlite::Database& database,
                                                   const BoardQuery& question) {
  auto ids = question.only
                 ? std::vector{*question.only}
                 : projections::fleet_page(database, std::nullopt, limits::listed_in_view).fleets;
  if (question.chosen && std::ranges::count(ids, *question.chosen) == 0)
    ids.push_back(*question.chosen);
  std::vector<projections::FleetOverview> fleets;
  for (const auto& id : ids) {
    if (auto fleet = projections::fleet_overview(database, id)) fleets.push_back(*std::move(fleet));
  }
  return fleets;
}

std::string tasks_of(const projections::FleetOverview& fleet) {
  if (fleet.tasks == 0) return "";
  auto done = fmt::format("{}/{}", fleet.done_tasks, fleet.tasks);
  if (fleet.unachieved_tasks == 0) return done;
  return fmt::format("{}, {} not achieved", done, fleet.unachieved_tasks);
}

Panel fleets_panel(const std::vector<projections::FleetOverview>& fleets) {
  Table table{{"ID", "TITLE", "KIND", "STATUS", "AGENTS", "RUNNING", "FAILED", "TASKS", "TOKENS"}};
  for (const auto& fleet : fleets) {
    const auto tone = fleet.running > 0 ? busy : plain;
    table.add(
        fleet.failed > 0 ? bad : tone,
        {short_form(fleet.id.str()), brief(fleet.title), fleet.kind, fleet.status.value_or(""),
         fmt::to_string(fleet.agents), fmt::to_string(fleet.running), fmt::to_string(fleet.failed),
         tasks_of(fleet), spending(fleet.tokens, fleet.cost())});
  }
  return table.as(Topic::fleets, "Fleets");
}

Line::Tone tone_of(AgentStatus status) {
  if (status == AgentStatus::failed || status == AgentStatus::interrupted) return bad;
  return status == AgentStatus::running ? busy : plain;
}

std::string remark_on(const projections::AgentSummary& agent) {
  if (agent.stall == "silent" && agent.last_output_at)
    return "Its last output was at " + format_time(*agent.last_output_at);
  return on_one_line(agent.remark.value_or(""));
}

Panel agents_panel(const eventlog::Log& log, std::vector<projections::AgentSummary> agents) {
  std::ranges::reverse(agents);
  Table table{{"ID", "NAME", "FLEET", "STATUS", "RUNTIME", "STARTED", "TOKENS", "REMARK"}};
  for (auto& recorded : agents) {
    const auto agent = mcp::observe_agent(log, std::move(recorded));
    table.add(agent.shortfall || agent.stall ? wary : tone_of(agent.status),
              {short_form(agent.id.str()), brief(agent.name), short_form(agent.fleet.str()),
               std::string{agent.state()}, agent.runtime.value_or(""),
               agent.started_at ? format_time(*agent.started_at) : "",
               spending(agent.tokens, agent.cost()), remark_on(agent)});
  }
  return table.as(Topic::agents, "Agents");
}

Panel events_panel(JsonArray lines) {
  std::ranges::reverse(lines);
  return panel_of(Topic::events, "Events", inspect::text_of_log_lines(lines),
                  std::vector(lines.size(), plain));
}

Panel receipts_panel(sqlite::Database& database,
                     const std::vector<projections::ReceiptRow>& receipts) {
  Table table{{"TIMESTAMP", "MESSAGE", "AGENT", "ACTION", "ASSURANCE", "NOTE"}};
  for (const auto& receipt : receipts) {
    table.add(plain,
              {format_time(receipt.timestamp), short_form(receipt.message.str()),
               inspect::label_of(database, receipt.agent, receipt.timestamp),
               brief(projections::action_in(receipt)), std::string{name_of(receipt.assurance)},
               on_one_line(receipt.note.value_or(""))});
  }
  return table.as(Topic::receipts, "Receipts");
}

}  // namespace

Board Board::read(const eventlog::Log& log, projections::Store& store, const BoardQuery& question) {
  const auto& fleet = question.only ? question.only : question.chosen;
  return store.ask([&](sqlite::Database& database) {
    const auto fleets = fleets_for(database, question);
    const auto count = static_cast<std::uint64_t>(question.events);
    Board board{
        .panels = {attention_panel(mcp::alerts_of(database, log, {}), fleet), fleets_panel(fleets),
                   agents_panel(log,
                                projections::agent_summaries(database, fleet, question.agents)),
                   events_panel(fleet ? last_log_lines_of(*fleet, log.read(), database, count)
                                      : inspect::last_log_lines(log.read(), count))},
        .fleets = {},
        .may_be_stale = log.staleness().has_value()};
    if (question.shows_receipts) {
      board.panels.push_back(receipts_panel(
          database, projections::latest_receipts(database, fleet, question.receipts)));
    }
    for (const auto& each : fleets) board.fleets.push_back(each.id);
    return board;
  });
}

std::string Board::text() const {
  std::string text = may_be_stale ? "Cut off from the cluster, so this may be stale.\n" : "";
  for (const auto& panel : panels) {
    text += fmt::format("{}{} ({})\n", text.empty() ? "" : "\n", panel.title, panel.lines.size());
    if (!panel.lines.empty()) text += fmt::format("  {}\n", panel.heading);
    for (const auto& line : panel.lines) text += fmt::format("  {}\n", line.text);
  }
  return text;
}

}  // namespace meshledger::cli::dashboard
