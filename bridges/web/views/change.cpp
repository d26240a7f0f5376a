#include "bridges/web/views/views.hpp"
#include "mcp/changes/change_json.hpp"
#include "workers/worker_settings.hpp"

namespace meshledger::web {
namespace {

std::optional<mcp::ChangeId> change_with_id(const mesh::History& history, const std::string& id) {
  if (history.has(mesh::keys::council(MessageId{id}))) return MessageId{id};
  if (history.has(mesh::keys::landing(LandingId{id}))) return LandingId{id};
  AgentId agent{id};
  if (history.has(mesh::keys::agent(agent)) || history.has(mesh::keys::joining(agent)))
    return agent;
  return std::nullopt;
}

}  // namespace

View change_view(const Sources& sources, const std::string& id) {
  const auto change = change_with_id(mesh::History{sources.log.read()}, id);
  if (!change) return refuse(Refusal::not_found, "there is no agent, council or landing {}", id);
  const auto record = mcp::record_of(sources.log, *change);
  if (!record) return record.refusal();
  return object_of(
      {{"fleet", sources.store.ask(fleet_called, record->fleet)},
       {"authors", sources.store.ask(parties, record->authors)},
       {"content", mcp::json_of_content(*record, sources.worker_settings.environment)}},
      mcp::json_of(*record));
}

}  // namespace meshledger::web
