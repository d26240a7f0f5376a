#include "mesh/fleets/addresses.hpp"

#include "mesh/fleets/fleet.hpp"
#include "mesh/names.hpp"

namespace meshledger::mesh {

std::optional<Address> Address::parse(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  Address address{.fleet = std::string{text.substr(0, slash)},
                  .name = std::string{text.substr(slash + 1)}};
  if (objection_to_name(address.fleet) || objection_to_name(address.name)) return std::nullopt;
  return address;
}

std::optional<Fact<FleetCreated>> fleet_named(const History& history,
                                              const std::optional<Repository>& repository,
                                              std::string_view name) {
  return history.last_that(keys::fleets_named(name), [&](const FleetCreated& fleet) {
    return fleet.repository == repository;
  });
}

std::optional<Fact<AgentJoined>> holder_of(const History& history, const FleetId& fleet,
                                           std::string_view name) {
  auto last = history.last(keys::joinings(fleet, name));
  return last && !has_left(history, last->agent) ? last : std::nullopt;
}

FleetId AddressBook::fleet(std::string_view word) const {
  FleetId itself{std::string{word}};
  if (!history_.has(keys::fleets_named(word)) || history_.has(keys::fleet(itself))) return itself;
  const auto named = fleet_named(history_, repository_(), word);
  return named ? named->fleet : itself;
}

Outcome<AgentId> AddressBook::agent(std::string_view word,
                                    const std::optional<FleetId>& fleet) const {
  const AgentId itself{std::string{word}};
  std::optional<AgentId> named;
  if (const auto address = Address::parse(word)) {
    named = last_called(this->fleet(address->fleet), address->name);
  } else if (!fleet && !caller_.fleet) {
    return is_known(history_, itself) ? itself : in_any_fleet(itself);
  } else {
    if (fleet) named = last_called(*fleet, word);
    if (!named && caller_.fleet) named = last_called(*caller_.fleet, word);
  }
  return named && !is_known(history_, itself) ? *named : itself;
}

std::optional<AgentId> AddressBook::last_called(const FleetId& fleet, std::string_view name) const {
  const auto joined = history_.last(keys::joinings(fleet, name));
  return joined ? std::optional{joined->agent} : std::nullopt;
}

Outcome<AgentId> AddressBook::in_any_fleet(const AgentId& name) const {
  std::optional<AgentId> found;
  for (const auto& fleet : history_.all(keys::named_fleets(repository_()))) {
    const auto holder = holder_of(history_, fleet.fleet, name.str());
    if (holder && found) {
      return refuse(Refusal::invalid_argument,
                    "names an agent in several fleets; write it with its fleet, as in {}/{}",
                    fleet.name.value_or(""), name);
    }
    if (holder) found = holder->agent;
  }
  return found.value_or(name);
}

}  // namespace meshledger::mesh
