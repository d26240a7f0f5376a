#include <algorithm>
#include <set>

#include "bridges/web/views/views.hpp"
#include "bridges/web/views/work.hpp"
#include "inspect/views/addressees.hpp"
#include "inspect/views/json_views.hpp"
#include "inspect/views/mail.hpp"
#include "mcp/status/fleet_status.hpp"
#include "projections/queries/landings.hpp"
#include "schema/limits.hpp"

namespace meshledger::web {
namespace {

JsonObject lane_of(sqlite::Database& database, const projections::AgentSummary& agent) {
  JsonArray spans;
  for (const auto& [start, end, status] : projections::attempt_spans_of(database, agent.id))
    spans.emplace_back(object_of({{"started_at", start}, {"ended_at", end}, {"status", status}}));
  return object_of({{"stints", std::move(spans)}}, json_of(agent));
}

std::optional<std::string_view> in_words(std::optional<inspect::Absence> absence) {
  return absence ? std::optional{inspect::words_for(*absence)} : std::nullopt;
}

/// Oldest first. Each of their senders and recipients is named once, under `parties`.
JsonObject arrows_of(sqlite::Database& database, const mesh::Present& present,
                     const FleetQuery& question) {
  auto found = projections::message_summaries(database, question.fleet, question.from, question.to,
                                              limits::drawn_messages + 1);
  const bool has_earlier = std::ssize(found) > limits::drawn_messages;
  if (has_earlier) found.pop_back();
  std::ranges::reverse(found);

  inspect::Addressees addressees{present, database};
  std::set<AgentId> named;
  JsonArray messages;
  for (const auto& message : found) {
    auto recipients = projections::recipients_of(database, message.id);
    const auto count = recipients.size();
    recipients.resize(std::min<std::size_t>(count, limits::drawn_agents));
    named.insert(message.sender);
    named.insert(recipients.begin(), recipients.end());
    const auto sent = present.last(mesh::keys::message(message.id));
    messages.emplace_back(
        object_of({{"id", message.id},
                   {"from", message.sender},
                   {"to", recipients},
                   {"recipient_count", count},
                   {"type", message.is_proposal ? "proposal" : name_of(message.type)},
                   {"timestamp", message.timestamp},
                   {"acknowledged", message.acknowledged},
                   {"absence", sent ? in_words(addressees.absence_of(*sent)) : std::nullopt},
                   {"glimpse", preview_of(message.preview)}}));
  }
  return object_of({{"messages", std::move(messages)},
                    {"has_earlier", has_earlier},
                    {"parties", parties(database, {named.begin(), named.end()})}});
}

/// The log has the say on a council, and the clock on one whose deadline has passed.
JsonArray councils_of(sqlite::Database& database, const eventlog::Log& log, const FleetId& fleet) {
  const auto snapshot = log.read();
  const mesh::History history{snapshot};
  JsonArray councils;
  for (const auto& id : projections::councils_of(database, fleet, limits::listed_in_view)) {
    const auto council = mesh::Council::load(history, id);
    if (!council) continue;
    const auto terms = history.known(mesh::keys::council(id), Reading::with_text);
    councils.emplace_back(object_of(
        {{"id", id}, {"subject", preview_of(terms.subject.content())}, {"opened_at", terms.time}},
        json_of_tally(terms, council->tally(log.now()))));
  }
  return councils;
}

JsonObject trail_of(sqlite::Database& database, const mesh::Present& present,
                    const projections::MessageRow& message) {
  auto trail = projections::trail_of(database, message.id);
  inspect::Addressees addressees{present, database};
  JsonArray deliveries;
  for (const auto& row : trail.deliveries) {
    const auto absence =
        row.acked_at ? std::nullopt : addressees.absence_of(row.agent, message.fleet);
    deliveries.emplace_back(object_of(
        {{"agent", party(database, row.agent, row.delivered_at)}, {"absence", in_words(absence)}},
        inspect::json_of(row)));
  }
  JsonArray receipts;
  for (auto& row : trail.receipts) {
    row.action = projections::action_in(row);
    receipts.emplace_back(
        object_of({{"agent", party(database, row.agent, row.timestamp)}}, inspect::json_of(row)));
  }
  return object_of({{"deliveries", std::move(deliveries)}, {"receipts", std::move(receipts)}});
}

}  // namespace

View fleet_view(const Sources& sources, const FleetQuery& question) {
  const auto fleet = sources.store.ask(projections::fleet_overview, question.fleet);
  if (!fleet) return refuse(Refusal::not_found, "there is no fleet {}", question.fleet);
  return sources.store.ask([&](sqlite::Database& database) {
    JsonArray agents;
    for (const auto& agent :
         projections::agent_summaries(database, fleet->id, limits::drawn_agents))
      agents.emplace_back(lane_of(database, mcp::observe_agent(sources.log, agent)));
    const auto ids = projections::landings_in(database, fleet->id, limits::listed_in_view);
    auto landings = json_of_landings(mesh::History{sources.log.read()}, ids);
    return object_of({{"fleet", json_of(*fleet)},
                      {"landings", std::move(landings)},
                      {"work", work_steps_in(database, fleet->id)},
                      {"agents", std::move(agents)},
                      {"claims", claims_of(database, fleet->id, sources.log.now())},
                      {"councils", councils_of(database, sources.log, fleet->id)}},
                     arrows_of(database, mesh::Present{sources.log.read()}, question));
  });
}

View message_view(const Sources& sources, const MessageId& id) {
  const auto message = inspect::logged_message(mesh::History{sources.log.read()}, id);
  if (!message) return refuse(Refusal::not_found, "there is no message {}", id);
  const bool is_proposal = mesh::History{sources.log.read()}.has(mesh::keys::council(id));
  return sources.store.ask([&](sqlite::Database& database) {
    return object_of({{"id", id},
                      {"from", party(database, message->sender)},
                      {"type", is_proposal ? "proposal" : name_of(message->type)},
                      {"timestamp", message->timestamp},
                      {"assurance", message->assurance},
                      {"correlation_id", message->correlation},
                      {"payload", message->payload.value_or("")}},
                     trail_of(database, mesh::Present{sources.log.read()}, *message));
  });
}

}  // namespace meshledger::web
