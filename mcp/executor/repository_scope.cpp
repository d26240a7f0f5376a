#include "mcp/executor/repository_scope.hpp"

#include <algorithm>

namespace meshledger::mcp {

Outcome<mesh::Scope> scope_of(const Tool& tool, const Arguments& arguments, const mesh::Scope& own,
                              const Services& services) {
  if (!own.is_whole()) {
    if (is_confined(tool)) return own;
    return refuse(Refusal::not_allowed,
                  "{} reads every repository, so it cannot be called with an agent's token",
                  tool.name);
  }
  if (tool.reach != Reach::listed || arguments.find<bool>("all_repositories") == true) return own;
  return mesh::Scope::around(services.repository());
}

bool is_confined(const Tool& tool) {
  // A command answers with its own events.
  if (tool.reach != Reach::named || tool.writes()) return true;
  return std::ranges::any_of(tool.input.properties, [](const Property& property) {
    return property.schema->reference_kind != InputSchema::ReferenceKind::none &&
           (property.is_required || property.own != Property::Default::none);
  });
}

JsonObject noting_scope(const Call& call, JsonObject reply) {
  const auto log = call.services.log.read();
  const auto is_outside = [&](std::string_view argument, mesh::IdKind id_kind) {
    const auto id = call.arguments.find<std::string>(argument);
    return id && !call.scope.covers(mesh::History{log}, id_kind, *id);
  };
  if (is_outside("fleet_id", mesh::IdKind::fleet) || is_outside("agent_id", mesh::IdKind::agent) ||
      is_outside("message_id", mesh::IdKind::message))
    set_member(reply, "note",
               "What you named is in another repository. Give all_repositories to read it.");
  return reply;
}

Property schemas::all_repositories_argument() {
  return optional("all_repositories", boolean(),
                  "Include other repositories. Ignored with a token.");
}

}  // namespace meshledger::mcp
