#include "inspect/views/text_views.hpp"

#include <algorithm>
#include <tuple>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "inspect/views/runs/provider_wait.hpp"
#include "mesh/approvers/rules.hpp"
#include "platform/formats/gist.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/time_text.hpp"
#include "projections/queries/landings.hpp"
#include "schema/events/denials.hpp"
#include "schema/json/test_results.hpp"
#include "schema/usage.hpp"

namespace meshledger::inspect {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t longest_role = 24;
constexpr std::size_t longest_summary = 160;

std::string time_taken(std::optional<Time> start, std::optional<Time> end) {
  return start && end ? fmt::format("({})", format_duration(*end - *start)) : "";
}

std::string describe(const projections::Headcount& headcount) {
  auto text = counted(headcount.agents, "agent");
  for (const auto& [count, state] : {std::pair{headcount.complete - headcount.not_achieved, "done"},
                                     {headcount.not_achieved, "not achieved"},
                                     {headcount.failed, "failed"},
                                     {headcount.running, "running"},
                                     {headcount.pending, "queued"},
                                     {headcount.interrupted, "interrupted"}}) {
    if (count > 0) text += fmt::format(", {} {}", count, state);
  }
  return text;
}

/// Over all attempts. Empty if no host has reported any tokens.
std::string spending_of(const std::vector<projections::AgentDetail>& agents) {
  std::optional<std::int64_t> tokens;
  CostSum cost;
  for (const auto& agent : agents) {
    for (const auto& attempt : agent.tries) {
      if (attempt.is_unreported) cost.is_partial = true;
      if (!attempt.input_tokens) continue;
      tokens = tokens.value_or(0) + *attempt.input_tokens + attempt.output_tokens.value_or(0);
      cost.add(attempt.cost);
    }
  }
  if (!tokens) return "";
  return counted(*tokens, "token") + (cost.is_unknown() ? "" : " · " + cost.in_words());
}

/// Why it failed, how long it has been quiet, or where its work is.
std::string remark_on(const projections::AgentDetail& agent, Time now) {
  if (agent.joined) {
    return fmt::format("active {} ago",
                       format_duration(std::max(now - agent.joined->last_active_at, Duration{0})));
  }
  if (agent.error) return gist_of(*agent.error, longest_summary);
  if (const auto wait = provider_wait(agent.held_until)) return *wait;
  if (agent.stuck_on) return gist_of("stuck on " + *agent.stuck_on, longest_summary);
  if (agent.is_in_wait) return "waiting for tests, mail or other agents";
  if (agent.is_discarded) return "its work was discarded";
  if (const auto& landing = agent.landing; landing && landing->commit)
    return fmt::format("landed on {} as {}", landing->target,
                       projections::abbreviated(*landing->commit));
  if (agent.worktree)
    return fmt::format("{} on {}", counted(agent.worktree->changed_count, "file"),
                       agent.worktree->branch);
  if (agent.status != AgentStatus::running || agent.tries.empty() || !agent.started_at) return "";
  const auto& output_at = agent.tries.back().last_output_at;
  const auto quiet = std::max(now - output_at.value_or(*agent.started_at), Duration{0});
  return fmt::format("{} for {}", output_at ? "quiet" : "no output", format_duration(quiet));
}

std::string_view state_of(const projections::AgentDetail& agent) {
  if (agent.joined) return agent.completed_at ? "left" : "joined";
  if (agent.held_until) return name_of(AgentStatus::pending);
  if (agent.has_given_up() && agent.result_contract == ResultContract::blocked) return "blocked";
  const auto reported = agent.reported.value_or(ReportedStatus::achieved);
  return reported == ReportedStatus::achieved ? name_of(agent.status) : name_of(reported);
}

std::vector<std::string> row_of(const projections::AgentDetail& agent, Time now) {
  return {"",
          short_form(agent.id.str()),
          cut(agent.joined ? agent.joined->name : agent.role, longest_role),
          std::string{state_of(agent)},
          agent.runtime.value_or(""),
          time_taken(agent.started_at, agent.completed_at),
          remark_on(agent, now)};
}

/// A section of its own, or nothing.
std::string denials_of(const std::vector<projections::AgentDetail>& agents) {
  Rows rows;
  for (const auto& agent : agents) {
    for (const auto& [code, message] : agent.diagnostics) {
      if (code != denial_code) continue;
      rows.push_back(
          {"", short_form(agent.id.str()), cut(agent.role, longest_role), message.value_or("")});
    }
  }
  return rows.empty() ? ""
                      : fmt::format("\n{}:\n{}", counted(rows.size(), "denial"), columns(rows));
}

/// A section of its own, or nothing. Work that was sent back is told with its tests.
std::string failed_attempts_of(const std::vector<projections::AgentDetail>& agents) {
  Rows rows;
  for (const auto& agent : agents) {
    for (const auto& attempt : agent.tries) {
      if (&attempt == &agent.tries.back() || !attempt.error || attempt.failure) continue;
      rows.push_back({"", short_form(agent.id.str()), cut(agent.role, longest_role),
                      fmt::format("attempt {}, on {}: {}", attempt.number, attempt.runtime,
                                  gist_of(*attempt.error, longest_summary))});
    }
  }
  return rows.empty() ? "" : "\nEarlier attempts that failed:\n" + columns(rows);
}

/// What has become of the agent's work, a line for each fact.
std::vector<std::string> history_of_work(const projections::AgentDetail& agent) {
  std::vector<std::string> lines;
  for (const auto& attempt : agent.tries) {
    if (attempt.revision) lines.push_back(fmt::format("sent back: {}", name_of(*attempt.revision)));
  }
  const auto& [tests, failing_on_base, reviews] = agent.assessment;
  if (tests)
    lines.push_back(
        fmt::format("on {}: {}", projections::abbreviated(tests->commit), describe(*tests)));
  if (!failing_on_base.empty())
    lines.push_back(
        fmt::format("already failing on the base: {}", fmt::join(failing_on_base, ", ")));
  for (const auto& review : reviews) {
    auto findings = review.findings ? ": " + cut(*review.findings, longest_summary) : "";
    std::ranges::replace(findings, '\n', ' ');
    lines.push_back(fmt::format("review by {} on {}, {}{}", short_form(review.reviewer.str()),
                                review.runtime, review.verdict, findings));
  }
  if (const auto& landing = agent.landing) {
    lines.push_back(fmt::format("landing {} onto {}: {}", short_form(landing->id.str()),
                                landing->target, name_of(landing->stage)));
  }
  return lines;
}

/// A section of its own, or nothing.
std::string work_of(const std::vector<projections::AgentDetail>& agents) {
  Rows rows;
  for (const auto& agent : agents) {
    for (auto& line : history_of_work(agent))
      rows.push_back(
          {"", short_form(agent.id.str()), cut(agent.role, longest_role), std::move(line)});
  }
  return rows.empty() ? "" : "\nTests, reviews and landings:\n" + columns(rows);
}

/// The stored summary with registered agents by role and short id, and the message by short id.
std::string describe(const projections::TimelineWindow& window) {
  const auto bound = [](std::optional<Time> time, const char* unset) {
    return time ? fmt::to_string(to_milliseconds(*time)) : unset;
  };
  return fmt::format("Local ledger timestamps in [{},{}); no claim of {}\n",
                     bound(window.from, "-∞"), bound(window.to, "+∞"),
                     fmt::join(projections::timeline_nonclaims, ", "));
}

}  // namespace

std::string label_of(sqlite::Database& database, const AgentId& agent, Time at) {
  const auto role = projections::name_or_role_of(database, agent);
  return role ? fmt::format("{}[{}]", cut(*role, longest_role), short_form(agent.str()))
              : mesh::approver_label(agent, projections::names_a_machine(database, agent, at));
}

std::string readable_summary(sqlite::Database& database, const projections::TimelineRow& row) {
  auto summary = row.summary;
  if (row.is_response()) {
    boost::replace_last(summary, first_characters(row.message.str(), short_id_length),
                        short_form(row.message.str()));
  }
  if (row.is_response() || row.recipient || row.kind == "revision") {
    for (const auto& agent : {row.agent, row.recipient}) {
      if (agent) boost::replace_first(summary, agent->str(), label_of(database, *agent, row.time));
    }
  }
  summary = cut(summary, longest_summary);
  if (row.kind == "test_run" && row.agent) summary += ", for " + label_of(database, *row.agent);
  if (row.is_response() || row.kind == "revision" || row.kind == "discard") return summary;
  return fmt::format("{} {}={}", summary, row.is_step() ? row.kind : "msg",
                     short_form(row.message.str()));
}

std::string text_of(const std::vector<projections::FleetSummary>& fleets) {
  Rows rows;
  for (const auto& [fleet, headcount] : fleets) {
    rows.push_back({"", short_form(fleet.id.str()), std::string{name_of(fleet.status)},
                    describe(headcount),
                    fleet.name.value_or(time_taken(fleet.created_at, fleet.completed_at))});
  }
  return fmt::format("{}{}\n{}", counted(fleets.size(), "fleet"), fleets.empty() ? "." : ":",
                     columns(rows));
}

std::string text_of(const projections::FleetRow& fleet,
                    const std::vector<projections::AgentDetail>& agents, Time now) {
  Rows facts{{"Fleet:", fleet.id.str()},
             {"Status:", std::string{name_of(fleet.status)}},
             {"Created:", format_time(fleet.created_at)}};
  if (fleet.completed_at) {
    facts.push_back({"Completed:", fmt::format("{} {}", format_time(*fleet.completed_at),
                                               time_taken(fleet.created_at, fleet.completed_at))});
  }
  if (fleet.name) facts.push_back({"Name:", *fleet.name});
  if (fleet.repository) facts.push_back({"Repository:", fleet.repository->str()});
  if (auto spent = spending_of(agents); !spent.empty())
    facts.push_back({"Spent:", std::move(spent)});

  Rows rows;
  for (const auto& agent : agents) rows.push_back(row_of(agent, now));
  return fmt::format("{}\n{}:\n{}{}{}{}", columns(facts), counted(agents.size(), "agent"),
                     columns(rows), failed_attempts_of(agents), work_of(agents),
                     denials_of(agents));
}

std::string text_of(const projections::Metrics& metrics) {
  return columns({{"Total fleets:", fmt::to_string(metrics.fleets)},
                  {"  completed:", fmt::to_string(metrics.complete)},
                  {"  failed:", fmt::to_string(metrics.failed)},
                  {"  running:", fmt::to_string(metrics.running)},
                  {"  abandoned:", fmt::to_string(metrics.abandoned)},
                  {"Total agents:", fmt::to_string(metrics.agents)},
                  {"Total messages:", fmt::to_string(metrics.messages)},
                  {"Total capabilities:", fmt::to_string(metrics.capabilities)},
                  {"Success rate:", fmt::format("{:.1f}%", 100 * metrics.success_rate())},
                  {"Avg duration:", format_duration(Duration{metrics.mean_duration_ms})}});
}

std::string timeline_text(sqlite::Database& database, const projections::TimelineWindow& window) {
  auto entries = projections::timeline(database, window);
  std::ranges::sort(entries, {}, [](const auto& row) { return std::tie(row.time, row.position); });

  Rows rows{{"TIMESTAMP", "KIND", "SUMMARY", "ASSURANCE"}};
  for (const auto& row : entries) {
    rows.push_back({format_time(row.time), row.kind, readable_summary(database, row),
                    std::string{name_of(row.assurance)}});
  }
  return (window.from || window.to ? describe(window) : "") + columns(rows);
}

}  // namespace meshledger::inspect
