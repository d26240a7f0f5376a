#include "inspect/meshfleet/table_records.hpp"

#include "inspect/meshfleet/rows.hpp"
#include "inspect/meshfleet/runs.hpp"
#include "inspect/views/agent_views.hpp"
#include "projections/queries/queries.hpp"

namespace meshledger::inspect {
namespace {

// In each of these the columns after the first have the names of the record's keys.

constexpr std::string_view select_fleets =
    "SELECT id, id, status, created_at, completed_at, timeout_ms, stopped_reason, repository, name,"
    " (SELECT id FROM runs WHERE id = fleets.id) AS run_id FROM fleets ORDER BY position";

constexpr std::string_view select_capabilities =
    "SELECT agent_id, agent_id, fleet_id, role, skills, model, context_window, registered_at"
    " FROM capabilities ORDER BY position";

constexpr std::string_view select_templates =
    "SELECT name || '@v' || version, id, name, description, agents, created_at, version"
    " FROM templates ORDER BY position";

constexpr std::string_view select_routing_outcomes =
    "SELECT CAST(row_number() OVER (ORDER BY position) AS TEXT), agent_id, capability_key, success,"
    " recorded_at FROM routing_outcomes ORDER BY position";

constexpr std::string_view select_work_receipts = R"sql(
    SELECT key, key, source, task_id, run_id, assignee, terminal_outcome, result_contract,
      quality_gate, completed_at, evidence_json, payload_sha256, recorded_at
    FROM (SELECT source || char(0) || task_id || char(0) || run_id AS key, * FROM work_receipts)
    ORDER BY position)sql";

constexpr std::string_view select_councils = R"sql(
    SELECT message_id, message_id, proposer, fleet_id, subject, quorum,
      (SELECT json_group_array(agent_id) FROM (
        SELECT agent_id FROM voters WHERE message_id = councils.message_id ORDER BY ordinal
      )) AS voters,
      (SELECT json_group_array(agent_id) FROM (
        SELECT agent_id FROM voters WHERE message_id = councils.message_id AND required
        ORDER BY required
      )) AS required_signoffs,
      opened_at, deadline, silence_policy, status,
      (SELECT nullif(json_group_object(agent_id, weight), '{}') FROM voters
       WHERE message_id = councils.message_id AND weighted) AS weights,
      resolved_at, repository, assurance
    FROM councils)sql";

std::string select_messages(std::string_view condition) {
  return fmt::format(
      "SELECT position, id, from_agent_id, to_agent_id, fleet_id, type, payload, correlation_id,"
      " timestamp, acknowledged, assurance FROM messages WHERE {} ORDER BY position",
      condition);
}

/// These follow a column of the caller's choice.
constexpr std::string_view receipt_columns =
    "receipts.position, message_id, agent_id, action, receipts.timestamp, note, receipts.assurance";

std::string select_receipts(std::string_view condition) {
  return fmt::format("SELECT NULL, {} FROM receipts WHERE {} ORDER BY position", receipt_columns,
                     condition);
}

std::int64_t position_in(const sqlite::Rows& rows) { return rows.as<std::int64_t>(); }

/// A query whose rows begin with the position of a message, and ascend by it.
class PositionCursor {
 public:
  PositionCursor(sqlite::Database& database, std::string_view sql) : rows_{database.rows(sql)} {}

  /// Visits the rows of the message at `position`. Call it for one message after another.
  void take(std::int64_t position, const auto& visit) {
    for (; has_row_ && position_in(rows_) <= position; has_row_ = rows_.next()) {
      if (position_in(rows_) == position) visit(rows_);
    }
  }

 private:
  sqlite::Rows rows_;
  bool has_row_ = rows_.next();
};

}  // namespace

void TableRecords::for_each(std::string_view collection, const Visit& visit) const {
  if (collection == "fleets") for_each_row(collection, select_fleets, visit);
  if (collection == "capabilities") for_each_row(collection, select_capabilities, visit);
  if (collection == "templates") for_each_row(collection, select_templates, visit);
  if (collection == "routing_outcomes") for_each_row(collection, select_routing_outcomes, visit);
  if (collection == "work_receipts") for_each_row(collection, select_work_receipts, visit);
  if (collection == "ratifications")
    for_each_row(collection, fmt::format("{} ORDER BY position", select_councils), visit);
  if (collection == "runs") for_each_run(database_, visit);
  if (collection == "inboxes") for_each_inbox(visit);
  if (collection == "agents") {
    projections::for_each_agent(database_, [&](const projections::AgentDetail& agent) {
      visit(agent.id.str(), completed(collection, agent.id.str(), json_of(agent, Verbosity::full)));
    });
  }
  if (collection == "messages") {
    for (auto rows = database_.rows(select_messages("true")); rows.next();) {
      const auto message = message_in(rows);
      visit(text_in(member_of(message, "id")), message);
    }
  }
  if (collection == "receipts") {
    for (auto rows = database_.rows(select_receipts("true")); rows.next();) {
      const auto receipt = receipt_in(rows);
      visit(receipt.key, receipt.record);
    }
  }

  struct Whole {
    std::string_view key;
    std::string_view fields;
  };
  auto rows = database_.rows(
      "SELECT key, fields FROM remainders WHERE collection = ? AND whole ORDER BY position",
      collection);
  while (rows.next()) {
    const auto [key, fields] = rows.as<Whole>();
    if (const auto record = json_in_column(fields); !record.is_null()) visit(key, record);
  }
}

void TableRecords::for_each_council(const std::optional<FleetId>& fleet, const Visit& visit) const {
  for_each_row("ratifications", fmt::format("{} ORDER BY opened_at, position", select_councils),
               [&](std::string_view key, const Json& council) {
                 if (!fleet || Field{council}["fleet_id"] == fleet->str()) visit(key, council);
               });
}

void TableRecords::for_each_thread(const std::function<void(const Thread&)>& visit) const {
  PositionCursor holders{database_, "SELECT position, agent_id FROM inboxes ORDER BY position"};
  PositionCursor receipts{
      database_,
      fmt::format(
          "SELECT messages.position, {} FROM messages CROSS JOIN receipts ON message_id = id"
          " ORDER BY messages.position, receipts.position",
          receipt_columns)};
  std::size_t placed = 0;
  for (auto rows = database_.rows(select_messages("true")); rows.next();) {
    Thread thread{.key = std::string{std::get<std::string_view>(rows.cell(1))},
                  .record = message_in(rows)};
    holders.take(position_in(rows), [&](const sqlite::Rows& entry) {
      thread.holders.emplace_back(std::get<std::string_view>(entry.cell(1)));
    });
    receipts.take(position_in(rows),
                  [&](const sqlite::Rows& entry) { thread.receipts.push_back(receipt_in(entry)); });
    placed += thread.receipts.size();
    visit(thread);
  }
  if (placed == database_.first<std::size_t>("SELECT count(*) FROM receipts")) return;
  for (const auto& missing :
       database_.all<std::string>("SELECT DISTINCT message_id FROM receipts WHERE message_id NOT "
                                  "IN (SELECT id FROM messages)")) {
    visit(thread(missing));
  }
}

Thread TableRecords::thread(std::string_view key) const {
  Thread thread{.key = std::string{key}, .receipts = receipts_on(key)};
  if (auto rows = database_.rows(select_messages("id = ?"), key); rows.next())
    thread.record = message_in(rows);
  return thread;
}

std::vector<Thread> TableRecords::correlated(std::string_view correlation) const {
  constexpr std::string_view redacted_imports = R"sql(
      SELECT 1 FROM messages LEFT JOIN receipts ON message_id = id
      WHERE correlation_id = ? AND messages.assurance = 'imported'
        AND EXISTS (SELECT 1 FROM redactions WHERE event IN (messages.position, receipts.position)))sql";
  if (database_.first<bool>(redacted_imports, correlation)) return {};

  std::vector<Thread> threads;
  for (const auto& id : database_.all<std::string>(
           "SELECT id FROM messages WHERE correlation_id = ? ORDER BY position", correlation)) {
    threads.push_back(thread(id));
  }
  return threads;
}

std::vector<std::string> TableRecords::inbox_owners() const {
  return database_.all<std::string>("SELECT DISTINCT agent_id FROM inboxes");
}

std::vector<std::string> TableRecords::people() const {
  return database_.all<std::string>(
      "SELECT name FROM approvers UNION SELECT name FROM pinned_keys UNION SELECT ?",
      Actor::the_operator().id);
}

std::vector<std::string> TableRecords::changes() const {
  return database_.all<std::string>("SELECT message_id FROM changes");
}

void TableRecords::for_each_inbox(const Visit& visit) const {
  constexpr std::string_view owners = R"sql(
      SELECT agent_id FROM (
        SELECT id AS agent_id, position FROM agents UNION ALL
        SELECT agent_id, position FROM deliveries JOIN messages ON id = message_id
        WHERE agent_id <> '*' UNION ALL
        SELECT agent_id, position FROM inboxes)
      GROUP BY agent_id ORDER BY min(position))sql";
  for (const auto& owner : database_.all<std::string>(owners)) {
    visit(owner,
          to_json(database_.all<std::string>(
              "SELECT message_id FROM inboxes WHERE agent_id = ? ORDER BY position", owner)));
  }
}

void TableRecords::for_each_row(std::string_view collection, std::string_view sql,
                                const Visit& visit) const {
  for (auto rows = database_.rows(sql); rows.next();) {
    auto record = json_of_row(rows, 1);
    for (const auto* list : {"skills", "agents", "voters", "required_signoffs", "weights"}) {
      if (auto* column = find_member(record, list)) *column = json_in_column(text_in(*column));
    }
    if (auto* success = find_member(record, "success")) *success = *success == 1;
    const auto key = rows.as<std::string_view>();
    visit(key, completed(collection, key, std::move(record)));
  }
}

Json TableRecords::message_in(const sqlite::Rows& rows) const {
  auto message = json_of_row(rows, 1);
  set_member(message, "acknowledged", member_of(message, "acknowledged") == 1);
  const auto id = std::get<std::string_view>(rows.cell(1));
  if (text_in(member_of(message, "to_agent_id")) == "*") {
    const auto recipients = projections::recipients_of(database_, MessageId{std::string{id}});
    if (recipients != std::vector{everyone()}) set_member(message, "recipients", recipients);
  }
  return completed("messages", id, std::move(message));
}

Thread::Receipt TableRecords::receipt_in(const sqlite::Rows& rows) const {
  auto receipt = json_of_row(rows, 2);
  auto key =
      fmt::format("{}:{}:{}", text_in(member_of(receipt, "message_id")),
                  text_in(member_of(receipt, "agent_id")), text_in(member_of(receipt, "action")));
  auto record = completed("receipts", key, std::move(receipt));
  return {.key = std::move(key),
          .record = std::move(record),
          .order = std::get<std::int64_t>(rows.cell(1))};
}

std::vector<Thread::Receipt> TableRecords::receipts_on(std::string_view message) const {
  static const auto sql = select_receipts("message_id = ?");
  std::vector<Thread::Receipt> receipts;
  for (auto rows = database_.rows(sql, message); rows.next();) receipts.push_back(receipt_in(rows));
  return receipts;
}

Json TableRecords::completed(std::string_view collection, std::string_view key,
                             JsonObject record) const {
  if (const auto* assurance = find_member(record, "assurance")) {
    if (text_in(*assurance) != name_of(Assurance::imported)) return record;
    record.erase("assurance");
  }
  const auto fields = database_.first<std::string>(
      "SELECT fields FROM remainders WHERE collection = ? AND key = ?", collection, key);
  if (const auto remainder = fields ? json_in_column(*fields) : Json(); remainder.is_object()) {
    add_missing_members(record, as_object(remainder));
  }
  return record;
}

}  // namespace meshledger::inspect
