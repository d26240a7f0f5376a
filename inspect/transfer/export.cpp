#include "inspect/transfer/export.hpp"

#include "inspect/meshfleet/table_records.hpp"
#include "platform/formats/csv.hpp"
#include "platform/formats/time_text.hpp"
#include "projections/queries/timeline.hpp"
#include "projections/store/marker.hpp"

namespace meshledger::inspect {
namespace {

/// Counts records or rows against the events that gave them, of which there are at least as many.
class Counter {
 public:
  Counter(sqlite::Database& database, const Progress& progress)
      : progress_{progress}, total_{projections::read_marker(database).end.index} {}

  void add() { progress_(std::min(++done_, total_ - 1), total_); }
  void finish() const { progress_(total_, total_); }

 private:
  const Progress& progress_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
};

}  // namespace

void write_export(sqlite::Database& database, const Sink& sink, const Progress& progress) {
  const TableRecords records{database};
  Counter counter{database, progress};
  JsonWriter writer{sink};
  const auto write_collection = [&](std::string_view name) {
    writer.key(name);
    writer.object([&] {
      records.for_each(name, [&](std::string_view key, const Json& record) {
        writer.key(key);
        writer.value(record);
        counter.add();
      });
    });
  };
  writer.object([&] {
    writer.key("schema_version");
    writer.value(current_schema);
    std::ranges::for_each(exported_collections, write_collection);
    for (const auto name : further_collections) {
      bool holds_any = false;
      records.for_each(name,
                       [&](std::string_view /*key*/, const Json& /*record*/) { holds_any = true; });
      if (holds_any) write_collection(name);
    }
  });
  counter.finish();
}

void write_timeline_csv(sqlite::Database& database, const Sink& sink, const Progress& progress) {
  sink(
      csv_header("position,ts,time_utc,kind,fleet_id,message_id,agent_id,to_agent_id,action,"
                 "assurance,summary"));
  Counter counter{database, progress};
  projections::for_each_row(database, {}, [&](const projections::TimelineRow& row) {
    sink(fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{}\r\n", row.position, to_milliseconds(row.time),
        format_time(row.time), csv_cell(row.kind), csv_cell(row.fleet.str()),
        csv_cell(row.message.str()), csv_cell(row.agent.value_or(AgentId{}).str()),
        csv_cell(row.recipient.value_or(AgentId{}).str()), csv_cell(row.action.value_or("")),
        name_of(row.assurance), csv_cell(row.summary)));
    counter.add();
  });
  counter.finish();
}

}  // namespace meshledger::inspect
