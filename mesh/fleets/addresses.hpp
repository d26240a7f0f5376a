#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "mesh/identity.hpp"

namespace meshledger::mesh {

/// `fleet/name`, which stands for a joined agent within one repository.
struct Address {
  std::string fleet;
  std::string name;

  /// Nothing unless `text` is two valid names with a slash between them.
  static std::optional<Address> parse(std::string_view text);
  std::string text() const { return fleet + '/' + name; }
};

std::optional<Fact<FleetCreated>> fleet_named(const History& history,
                                              const std::optional<Repository>& repository,
                                              std::string_view name);

/// The agent that has joined under `name`, and has not left.
std::optional<Fact<AgentJoined>> holder_of(const History& history, const FleetId& fleet,
                                           std::string_view name);

/// Turns the names that one caller writes into ids. Events hold ids alone, so a name can pass to
/// another agent without changing what history says. An id, or a person's name, always means
/// itself, and so does a word that names nothing.
class AddressBook {
 public:
  /// Finding the repository reads the disk, so it is asked for only when a name needs it.
  using Locator = std::function<std::optional<Repository>()>;

  AddressBook(const History& history, Caller caller, Locator repository)
      : history_{history}, caller_{std::move(caller)}, repository_{std::move(repository)} {}

  FleetId fleet(std::string_view word) const;

  /// A bare name is sought in `fleet`, and then in the caller's own. With neither, it is sought in
  /// the whole repository, and refused if several agents have it.
  Outcome<AgentId> agent(std::string_view word, const std::optional<FleetId>& fleet = {}) const;

 private:
  /// One that has left is found too, so that the rules can say that it has.
  std::optional<AgentId> last_called(const FleetId& fleet, std::string_view name) const;
  Outcome<AgentId> in_any_fleet(const AgentId& name) const;

  History history_;
  Caller caller_;
  Locator repository_;
};

}  // namespace meshledger::mesh
