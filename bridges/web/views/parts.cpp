#include "bridges/web/views/views.hpp"
#include "platform/formats/json/json.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::web {

std::string preview_of(std::string_view text) { return cut(text, limits::preview_characters); }

JsonObject json_of(const projections::FleetOverview& fleet) {
  return object_of({{"id", fleet.id},
                    {"kind", fleet.kind},
                    {"title", preview_of(fleet.title)},
                    {"status", fleet.status},
                    {"repository", fleet.repository},
                    {"created_at", fleet.created_at},
                    {"completed_at", fleet.completed_at},
                    {"first_step_at", fleet.first_step_at},
                    {"last_step_at", fleet.last_step_at},
                    {"agents", fleet.agents},
                    {"running", fleet.running},
                    {"failed", fleet.failed},
                    {"tasks", fleet.tasks},
                    {"done_tasks", fleet.done_tasks},
                    {"unachieved_tasks", fleet.unachieved_tasks},
                    {"tokens", fleet.tokens},
                    {"cost", fleet.cost().in_words()}});
}

JsonObject json_of(const projections::AgentSummary& agent) {
  return object_of({{"id", agent.id},
                    {"fleet_id", agent.fleet},
                    {"name", agent.name},
                    {"state", agent.state()},
                    {"runtime", agent.runtime},
                    {"started_at", agent.started_at},
                    {"completed_at", agent.completed_at},
                    {"last_active_at", agent.last_active_at},
                    {"last_output_at", agent.last_output_at},
                    {"remark", preview_of(agent.remark.value_or(""))},
                    {"tokens", agent.tokens},
                    {"cost", agent.cost().in_words()}});
}

JsonObject json_of_tally(const CouncilOpened& terms, const mesh::Tally& tally) {
  const bool is_by_silence = tally.status == CouncilStatus::ratified &&
                             tally.approving.weight < terms.quorum &&
                             terms.silence_policy == SilencePolicy::approve;
  return object_of({{"status", tally.status},
                    {"approving", tally.approving.weight},
                    {"quorum", terms.quorum},
                    {"is_by_silence", is_by_silence}});
}

JsonObject party(sqlite::Database& database, const AgentId& agent, Time at) {
  const auto name = projections::name_or_role_of(database, agent);
  return object_of({{"id", agent},
                    {"name", name.value_or(agent.str())},
                    {"is_agent", name.has_value()},
                    {"is_machine", !name && projections::names_a_machine(database, agent, at)}});
}

JsonArray parties(sqlite::Database& database, const std::vector<AgentId>& agents) {
  JsonArray list;
  for (const auto& agent : agents) list.emplace_back(party(database, agent));
  return list;
}

Json fleet_called(sqlite::Database& database, const FleetId& fleet) {
  const auto summary = projections::fleet_overview(database, fleet);
  return summary ? Json(json_of(*summary)) : Json();
}

}  // namespace meshledger::web
