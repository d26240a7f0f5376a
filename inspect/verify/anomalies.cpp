#include "inspect/verify/anomalies.hpp"

#include <array>

namespace meshledger::inspect {
namespace {

struct Check {
  std::string_view id;
  /// Selects the subject and the detail of each finding.
  std::string_view sql;
};

constexpr std::array checks{
    Check{.id = "receipt.unknown_agent", .sql = R"sql(
      SELECT message_id || ':' || agent_id || ':' || action,
             'written as ' || agent_id || ', which is no registered agent'
      FROM receipts WHERE agent_id <> '*' AND agent_id NOT IN (SELECT id FROM agents))sql"},
    Check{.id = "message.orphan_fleet", .sql = R"sql(
      SELECT id, 'sent in ' || fleet_id || ', which is no registered fleet'
      FROM messages WHERE fleet_id NOT IN (SELECT id FROM fleets))sql"},
    Check{.id = "message.unknown_recipient", .sql = R"sql(
      SELECT id, 'sent to ' || min(agent_id) || ', which is no registered agent'
      FROM messages CROSS JOIN deliveries ON message_id = id
      WHERE fleet_id IN (SELECT id FROM fleets) AND agent_id NOT IN (SELECT id FROM agents)
      GROUP BY position)sql"},
    Check{.id = "inbox.unknown_agent", .sql = R"sql(
      SELECT agent_id, 'is no registered agent, and has unacknowledged mail: ' || count(*)
      FROM inboxes GROUP BY agent_id HAVING agent_id NOT IN (SELECT id FROM agents))sql"},
    Check{.id = "ratification.orphan_fleet", .sql = R"sql(
      SELECT message_id, 'held in ' || fleet_id || ', which is no registered fleet'
      FROM councils WHERE fleet_id NOT IN (SELECT id FROM fleets))sql"},
    Check{.id = "ratification.vote_recast", .sql = R"sql(
      SELECT message_id || ':' || agent_id, 'voted both ways, in ' || count(*) || ' ballots'
      FROM votes GROUP BY message_id, agent_id HAVING min(approve) <> max(approve))sql"},
};

struct Row {
  std::string subject;
  std::string detail;
};

}  // namespace

void find_anomalies(sqlite::Database& replayed, Findings& anomalies) {
  for (const auto& check : checks) {
    for (auto rows = replayed.rows(check.sql); rows.next();) {
      const auto row = rows.as<Row>();
      anomalies.add(check.id, row.subject, "{}", row.detail);
    }
  }
}

}  // namespace meshledger::inspect
