#include "workers/runtimes/opencode_subagents.hpp"

#include "platform/sqlite/sqlite.hpp"
#include "workers/runtimes/refusals.hpp"

namespace meshledger::workers::opencode {
namespace {

constexpr std::string_view parts_of_descendants = R"sql(
    WITH RECURSIVE descendants (id) AS (
      SELECT id FROM session WHERE parent_id = ?
      UNION SELECT session.id FROM descendants JOIN session ON parent_id = descendants.id)
    SELECT data FROM descendants JOIN part ON session_id = descendants.id
    WHERE time_created >= ?
      AND (json_extract(data, '$.type') = 'step-finish'
        OR json_extract(data, '$.state.status') = 'error')
    ORDER BY time_created)sql";

Path database_in(const Environment& environment) {
  if (auto named = settings::opencode_database.find(environment)) return *std::move(named);
  return environment.expand_home(environment.find("XDG_DATA_HOME").value_or("~/.local/share")) /
         "opencode" / environment.find("OPENCODE_DB").value_or("opencode.db");
}

}  // namespace

void count_step(const Json& part, WorkerOutput& worker_output) {
  const auto& tokens = member_of(part, "tokens");
  worker_output.add_usage({member_of(tokens, "input"), member_at(tokens, {"cache", "read"}),
                           member_at(tokens, {"cache", "write"})},
                          {member_of(tokens, "output"), member_of(tokens, "reasoning")},
                          member_of(part, "cost"));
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

void add_subagents(const LaunchContext& launch, WorkerOutput& worker_output) {
  if (!worker_output.has_subagents || !worker_output.session) return;
  try {
    sqlite::Database database{database_in(launch.environment), sqlite::Database::Mode::read};
    const auto since = start_of_rows(launch, worker_output);
    for (auto rows = database.rows(parts_of_descendants, *worker_output.session, since);
         rows.next();) {
      const auto part = parse_javascript_json(rows.as<std::string_view>());
      if (part && !note_denial(*part, worker_output)) count_step(*part, worker_output);
    }
  } catch (const sqlite::Error& failure) {
    worker_output.warn(
        "USAGE_INCOMPLETE",
        fmt::format("its subagents' usage is left out, as OpenCode's database cannot be "
                    "read: {}. Name it with MESHFLEET_OPENCODE_SESSION_DB",
                    failure.what()));
  }
}

}  // namespace meshledger::workers::opencode
