#include "inspect/meshfleet/runs.hpp"

#include "inspect/meshfleet/rows.hpp"

namespace meshledger::inspect {
namespace {

JsonObject record_in(const sqlite::Rows& rows) {
  auto record = json_of_row(rows, 1);
  record.erase("last_move");
  for (const auto* key :
       {"success_criteria", "constraints", "patch", "depends_on", "context", "acceptance_criteria",
        "expected_outputs", "evidence", "remaining_problems", "output"}) {
    if (auto* column = find_member(record, key);
        column != nullptr && text_in(*column) != Text::placeholder)
      *column = json_in_column(text_in(*column));
  }
  return record;
}

JsonArray records_of(sqlite::Database& database, std::string_view table, std::string_view column,
                     const Json& owner) {
  const auto sql = fmt::format("SELECT * FROM {} WHERE {} = ? ORDER BY position", table, column);
  JsonArray records;
  for (auto rows = database.rows(sql, text_in(member_of(owner, "id"))); rows.next();)
    records.emplace_back(record_in(rows));
  return records;
}

}  // namespace

void for_each_run(sqlite::Database& database, const Records::Visit& visit) {
  for (auto rows = database.rows("SELECT * FROM runs ORDER BY position"); rows.next();) {
    const Json run = record_in(rows);
    auto tasks = records_of(database, "tasks", "run_id", run);
    for (auto& task : tasks) {
      auto reports = records_of(database, "task_reports", "task_id", task);
      set_member(as_object(task), "reports", std::move(reports));
    }
    visit(text_in(member_of(run, "id")),
          object_of({{"patches", records_of(database, "run_patches", "run_id", run)},
                     {"graphs", records_of(database, "graphs", "run_id", run)},
                     {"tasks", std::move(tasks)}},
                    as_object(run)));
  }
}

}  // namespace meshledger::inspect
