#include "cli/daily/show/steps.hpp"

#include <deque>

#include "cli/daily/wording.hpp"
#include "cli/repository_scope.hpp"
#include "inspect/views/text_views.hpp"
#include "mesh/messages/people.hpp"
#include "platform/formats/gist.hpp"
#include "projections/queries/landings.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

std::string with_note(std::string text, const std::optional<Text>& note) {
  if (!note || note->content().empty()) return text;
  return fmt::format("{}: {}", text, gist_of(note->content(), limits::status_characters));
}

std::string ending_in_words(const AttemptEnded& ending) {
  if (ending.stopped_reason == StoppedReason::cancelled) return "was cancelled";
  if (ending.stopped_reason == StoppedReason::budget_exhausted) return "was stopped by its budget";
  if (ending.status == AgentStatus::complete) return "finished";
  return with_note(ending.status == AgentStatus::interrupted ? "was lost" : "failed", ending.error);
}

/// Empty for an event that is no response to a message.
std::string response_in_words(const mesh::History& history, const Body& body) {
  const auto who = [&](const AgentId& agent) { return mesh::name_or_role_of(history, agent); };
  if (const auto* seen = std::get_if<MessageSeen>(&body)) return who(seen->agent) + " saw it";
  if (const auto* ack = std::get_if<MessageAcknowledged>(&body))
    return who(ack->agent) + " acknowledged it";
  if (const auto* receipt = std::get_if<ReceiptWritten>(&body))
    return with_note(fmt::format("{} recorded {}", who(receipt->agent), receipt->action),
                     receipt->note);
  const auto* ballot = std::get_if<BallotCast>(&body);
  if (ballot == nullptr) return "";
  return with_note(fmt::format("{} {} it, {}", who(ballot->vote.voter),
                               ballot->vote.approve ? "approved" : "declined",
                               ballot->seal ? "signed" : "unsigned"),
                   ballot->note);
}

}  // namespace

std::string agent_in_words(const mesh::History& history, const AgentId& agent) {
  const auto name = mesh::name_or_role_of(history, agent);
  return name == agent.str() ? name : fmt::format("{} ({})", name, short_form(agent.str()));
}

void add_timeline(Sheet& sheet, Workspace& workspace, projections::TimelineWindow window) {
  window.scope = scope_of(workspace);
  const auto [steps, count] = workspace.store().ask([&](sqlite::Database& database) {
    std::deque<projections::TimelineRow> latest;
    std::size_t all = 0;
    projections::for_each_row(database, window, [&](projections::TimelineRow row) {
      latest.push_back(std::move(row));
      if (++all > steps_shown) latest.pop_front();
    });
    std::vector<Sheet::Step> told;
    told.reserve(latest.size());
    for (const auto& row : latest) {
      told.push_back({.position = {row.position},
                      .time = row.time,
                      .text = inspect::readable_summary(database, row)});
    }
    return std::pair{told, all};
  });
  sheet.earlier_steps += count - steps.size();
  sheet.history.insert(sheet.history.end(), steps.begin(), steps.end());
}

void add_attempts(Sheet& sheet, const mesh::History& history, const AgentId& worker) {
  const auto name = mesh::name_or_role_of(history, worker);
  for (const auto& attempt : history.all(mesh::keys::tries(worker))) {
    if (const auto start = history.last(mesh::keys::start(attempt.attempt))) {
      sheet.add_step(*start, fmt::format("{} began {}on {}", name,
                                         attempt.number > 1 ? "again " : "", attempt.runtime));
    }
    if (const auto ending = history.last(mesh::keys::ending(attempt.attempt), Reading::with_text))
      sheet.add_step(*ending, fmt::format("{} {}", name, ending_in_words(*ending)));
  }
}

void add_landing(Sheet& sheet, const mesh::History& history, const mesh::Landing& landing) {
  const auto title = projections::title_of(landing.terms);
  sheet.add_step(landing.terms, title + ": asked for");
  for (const auto& move :
       history.all(mesh::keys::landing_moves(landing.id()), Reading::with_text)) {
    if (move.stage == LandingStage::queued || move.stage == LandingStage::moving) continue;
    auto step = fmt::format("{}: {}", title, state_span(name_of(move.stage)).text);
    if (move.stage == LandingStage::awaiting_merge) step += " of " + move.pull_request.value_or("");
    sheet.add_step(move, with_note(step, move.note));
  }
}

void add_responses(Sheet& sheet, const eventlog::Snapshot& log, const MessageId& message) {
  const mesh::History history{log};
  for (const auto& key : mesh::keys::responses(message)) {
    for (const auto position : history.positions(key)) {
      const auto event = log.event(position, Reading::with_text);
      sheet.history.push_back({.position = position,
                               .time = event.happened_at(),
                               .text = response_in_words(history, event.body)});
    }
  }
  if (const auto resolved = history.last(mesh::keys::resolution(message))) {
    sheet.add_step(*resolved, fmt::format("council {} was {}", short_form(message.str()),
                                          name_of(resolved->status)));
  }
}

}  // namespace meshledger::cli
