#include "inspect/views/addressees.hpp"

#include <array>

#include "mesh/councils/pins.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/messages/inbox.hpp"
#include "mesh/messages/people.hpp"
#include "projections/queries/alert_queries.hpp"

namespace meshledger::inspect {

std::string_view words_for(Absence absence) {
  constexpr std::array names{"no such agent", "left", "ended"};
  return names.at(static_cast<std::size_t>(absence));
}

std::optional<Absence> Addressees::absence_of(const AgentId& name, const FleetId& fleet) {
  const auto [entry, is_new] = known_.try_emplace({name, fleet});
  if (is_new) entry->second = look_for(name, fleet);
  return entry->second;
}

std::optional<Absence> Addressees::absence_of(const MessageSent& message) {
  std::optional<Absence> absence;
  for (const auto& name : message.recipients) {
    if (present_.has(mesh::keys::acknowledgement(message.message, name))) continue;
    absence = absence_of(name, message.fleet);
    if (!absence) break;
  }
  return absence;
}

std::optional<Absence> Addressees::look_for(const AgentId& name, const FleetId& fleet) {
  if (mesh::has_left(present_, name)) return Absence::left;
  if (present_.has(mesh::keys::agent(name)) && !mesh::is_live(mesh::status_of(present_, name)))
    return Absence::ended;
  if (mesh::is_person(present_, name) || mesh::is_known_or_pinned(present_, name))
    return std::nullopt;
  if (present_.has(mesh::keys::releases(name))) return Absence::left;
  if (present_.has(mesh::keys::pins(name)) || present_.has(mesh::keys::capability(name)) ||
      mesh::has_acknowledged_mail(present_, name) ||
      projections::has_acted_lately(database_, name, fleet))
    return std::nullopt;
  return Absence::no_such_agent;
}

}  // namespace meshledger::inspect
