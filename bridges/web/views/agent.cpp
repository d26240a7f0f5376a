#include "bridges/web/views/views.hpp"
#include "bridges/web/views/work.hpp"
#include "inspect/views/agent_views.hpp"
#include "mcp/status/fleet_status.hpp"
#include "mesh/core/history.hpp"
#include "mesh/runs/keys.hpp"
#include "platform/formats/gist.hpp"
#include "projections/queries/landings.hpp"
#include "schema/limits.hpp"
#include "workers/output/transcript.hpp"

namespace meshledger::web {
namespace {

std::optional<std::string> plain(const std::optional<std::string>& printed) {
  return printed ? std::optional{without_colours(*printed)} : std::nullopt;
}

JsonObject log_of(const Sources& sources, const AgentId& agent,
                  const projections::AttemptRow& attempt) {
  if (const auto absence = workers::absence_of_files(sources.log, agent, attempt.id))
    return object_of({{"absence", absence}});

  const workers::AttemptFolder folder{sources.log.folder(), attempt.id};
  std::string text;
  workers::Transcript transcript{folder, sources.worker_settings, attempt.runtime,
                                 [&text](std::string_view line) { (text += line) += '\n'; }};
  const bool is_cut = transcript.keep_to_last(limits::shown_log_bytes);
  transcript.finish();
  return object_of({{"log", text}, {"is_cut", is_cut}});
}

JsonArray attempts_of(const Sources& sources, const AgentId& agent) {
  constexpr std::size_t most = 10;
  const auto rows = sources.store.ask(projections::attempts_of, agent);
  JsonArray attempts;
  for (auto row = rows.rbegin(); row != rows.rend() && attempts.size() < most; ++row) {
    auto attempt = object_of({{"number", row->number},
                              {"turn", row->turn},
                              {"status", row->status},
                              {"runtime", row->runtime},
                              {"error", plain(row->error)}},
                             log_of(sources, agent, *row));
    add_missing_members(attempt, work_in(mesh::History{sources.log.read()}, row->id));
    attempts.emplace_back(std::move(attempt));
  }
  return attempts;
}

/// Newest first.
JsonArray landings_of(const mesh::History& history, const AgentId& agent) {
  const auto found = projections::landings_with(history, agent, Reading::with_text);
  JsonArray landings;
  for (auto each = found.rbegin();
       each != found.rend() && std::ssize(landings) < limits::listed_in_view; ++each)
    landings.emplace_back(json_of(history, *each));
  return landings;
}

}  // namespace

View agent_view(const Sources& sources, const AgentId& id) {
  auto detail = sources.store.ask(projections::agent_detail, id);
  const auto summary = sources.store.ask(projections::agent_summary, id);
  if (!detail || !summary) return refuse(Refusal::not_found, "there is no agent {}", id);
  detail->error = plain(detail->error);
  detail->output = plain(detail->output);
  const auto task_move = mesh::History{sources.log.read()}.last(mesh::keys::task_move(id));
  const auto spawned = mesh::History{sources.log.read()}.last(mesh::keys::agent(id));
  auto landings = landings_of(mesh::History{sources.log.read()}, id);
  return object_of({{"agent", json_of(mcp::observe_agent(sources.log, *summary))},
                    {"detail", inspect::json_of(*detail, inspect::Verbosity::full)},
                    {"fleet", sources.store.ask(fleet_called, detail->fleet)},
                    {"task_id", task_move ? std::optional{task_move->task} : std::nullopt},
                    {"has_change", spawned && spawned->isolation == Isolation::worktree &&
                                       !spawned->review_council},
                    {"landings", std::move(landings)},
                    {"attempts", attempts_of(sources, id)}});
}

}  // namespace meshledger::web
