#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/core/scope.hpp"
#include "schema/names.hpp"

namespace meshledger::mesh {

std::optional<Fact<FleetCreated>> fleet_named(const History& history,
                                              const std::optional<Repository>& repository,
                                              std::string_view name);

/// The agent that has joined under `name`, and has not left.
std::optional<Fact<AgentJoined>> holder_of(const History& history, const FleetId& fleet,
                                           std::string_view name);

/// Turns the names and short ids that one caller writes into ids. Events hold ids alone, so a name
/// can pass to another agent without changing what history says. An id, or a person's name, always
/// means itself, and so does a word that names nothing. A word with several meanings is refused,
/// in words that follow the argument's name. For a token, only its own repository has meanings.
class AddressBook {
 public:
  /// Finding the repository reads the disk, so it is asked for only when a name needs it.
  using Locator = std::function<std::optional<Repository>()>;

  /// What to do with a name that neither the given fleet nor the caller's has.
  enum class Search : std::uint8_t {
    /// Without either fleet, try the repository's joined agents.
    joined,
    /// And its workers' roles, unless the name is a made-up one that is in use.
    roles,
    /// Even then.
    members,
  };

  AddressBook(const Present& present, const Caller& caller, Locator repository)
      : present_{present},
        own_fleet_{caller.fleet},
        scope_{Scope::of(present, caller)},
        repository_{std::move(repository)} {}

  /// What the caller may name.
  const Scope& scope() const { return scope_; }
  bool permits(IdKind id_kind, const std::string& id) const;

  /// The fleet that has this name in the caller's directory, unless the name is a fleet's id.
  std::optional<FleetId> team(std::string_view name) const;
  /// By id or short id, and never by name.
  Outcome<FleetId> numbered_fleet(std::string_view word) const;
  Outcome<FleetId> fleet(std::string_view word) const;

  /// A name or a worker's role is sought in `fleet`, and then in the caller's own.
  Outcome<AgentId> agent(std::string_view word, const std::optional<FleetId>& fleet = {},
                         Search search = Search::roles) const;

  /// A task's key is sought in the run `fleet`, or else in the repository.
  Outcome<std::string> id_of(IdKind id_kind, std::string_view word,
                             const std::optional<FleetId>& fleet = {}) const;

 private:
  using IdMatches = std::vector<IdMatch>;

  /// Where a name is sought that has no fleet to go with it.
  Scope default_scope() const;
  IdMatches abbreviated(IdKind id_kind, std::string_view word) const;
  IdMatches labelled(IdKind id_kind, std::string_view label,
                     const std::optional<FleetId>& fleet) const;
  IdMatches members_called(const FleetId& fleet, std::string_view name) const;
  IdMatches agents_nearby(std::string_view word, const std::optional<FleetId>& fleet) const;
  IdMatches agents_elsewhere(const AgentId& name, Search search) const;
  IdMatches holders_within(const Scope& scope, std::string_view name) const;
  Outcome<std::string> choose(std::string_view word, const IdMatches& meanings) const;

  Present present_;
  std::optional<FleetId> own_fleet_;
  Scope scope_;
  Locator repository_;
};

}  // namespace meshledger::mesh
