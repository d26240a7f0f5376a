#include "workers/runtimes/opencode_subagents.hpp"

#include "platform/sqlite/sqlite.hpp"
#include "workers/runtimes/refusals.hpp"

namespace meshledger::workers::opencode {
namespace {

constexpr std::string_view parts_of_descendants = R"sql(
    WITH RECURSIVE descendants (id) AS (
      SELECT id FROM session WHERE parent_id = ?
      UNION SELECT session.id FROM descendants JOIN session ON parent_id = descendants.id)
    SELECT part.data, part.time_updated,
      ifnull(json_extract(message.data, '$.providerID') || '/' ||
             json_extract(message.data, '$.modelID'), ''), part.id
    FROM descendants JOIN part ON part.session_id = descendants.id
    LEFT JOIN message ON message.id = message_id
    WHERE part.time_updated >= ?
      AND (json_extract(part.data, '$.type') = 'step-finish'
        OR json_extract(part.data, '$.state.status') = 'error')
    ORDER BY part.time_created)sql";

struct PartRow {
  std::string data;
  std::int64_t updated_at = 0;
  std::string model;
  std::string id;
};

Path database_in(const Environment& environment) {
  if (auto named = settings::opencode_database.find(environment)) return *std::move(named);
  return environment.expand_home(environment.find("XDG_DATA_HOME").value_or("~/.local/share")) /
         "opencode" / environment.find("OPENCODE_DB").value_or("opencode.db");
}

}  // namespace

Usage usage_of_step(const Json& part) {
  const auto& tokens = member_of(part, "tokens");
  const auto& read = member_at(tokens, {"cache", "read"});
  const auto& written = member_at(tokens, {"cache", "write"});
  return UsageReport{.input = {member_of(tokens, "input"), read, written},
                     .cache_read = read,
                     .cache_write = written,
                     .output = {member_of(tokens, "output"), member_of(tokens, "reasoning")},
                     .dollars = member_of(part, "cost")}
      .usage();
}

bool note_denial(const Json& part, WorkerOutput& worker_output) {
  if (!mentions(text_in(member_at(part, {"state", "error"})),
                {"a rule which prevents you from using", "rejected permission to use"}))
    return false;
  worker_output.deny_tool(text_in(member_of(part, "tool")), member_at(part, {"state", "input"}),
                          member_of(part, "callID"));
  return true;
}

std::int64_t start_of_rows(const LaunchContext& launch, const WorkerOutput& worker_output) {
  return launch.session ? worker_output.began_at.time_since_epoch().count() : 0;
}

UsagePoll follow_subagents(const LaunchContext& launch) {
  return
      [&launch, latest = std::int64_t{0}, has_warned = false](WorkerOutput& worker_output) mutable {
        if (!worker_output.has_subagents || !worker_output.session) return;
        // Subagents write side by side, so a row may appear a little after a later one.
        constexpr std::int64_t overlap_ms = 10'000;
        const auto since = std::max(start_of_rows(launch, worker_output), latest - overlap_ms);
        try {
          sqlite::Database database{database_in(launch.environment), sqlite::Database::Mode::read};
          for (const auto& row :
               database.all<PartRow>(parts_of_descendants, *worker_output.session, since)) {
            latest = std::max(latest, row.updated_at);
            const auto part = parse_javascript_json(row.data);
            if (part && !note_denial(*part, worker_output))
              worker_output.meter.add_request(row.model, usage_of_step(*part), row.id);
          }
        } catch (const sqlite::Error& failure) {
          if (std::exchange(has_warned, true)) return;
          worker_output.warn(
              "USAGE_INCOMPLETE",
              fmt::format("its subagents' usage may be left out, as OpenCode's database cannot be "
                          "read: {}. Name it with MESHFLEET_OPENCODE_SESSION_DB",
                          failure.what()));
        }
      };
}

}  // namespace meshledger::workers::opencode
