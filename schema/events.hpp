#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "schema/event_kinds.hpp"
#include "schema/events/bridges.hpp"
#include "schema/events/budgets.hpp"
#include "schema/events/fleets.hpp"
#include "schema/events/imports.hpp"
#include "schema/events/landing.hpp"
#include "schema/events/messages.hpp"
#include "schema/events/registry.hpp"
#include "schema/events/runs.hpp"
#include "schema/events/sessions.hpp"
#include "schema/position.hpp"

// The events as values. events.fbs documents their fields, and each struct, here and in the headers
// above, repeats its table's fields in order: that is all the codec needs to store it.
namespace meshledger {

/// Raised whenever an older release could not read what this one writes, as with a new kind.
extern const std::uint32_t format_version;

struct LedgerCreated {
  LedgerId ledger;
  bool operator==(const LedgerCreated&) const = default;
};

struct RequestKeyed {
  std::string tool;
  std::string key;
  Text fingerprint;
  bool operator==(const RequestKeyed&) const = default;
};

struct TextRedacted {
  Position event;
  Text reason;
  bool is_for_value = false;
  bool operator==(const TextRedacted&) const = default;
};

using Kinds = std::variant<MESHLEDGER_EVENT_KINDS>;

/// What an event says. To copy, move or destroy so wide a variant takes seconds to compile, so
/// one file does it for all.
struct Body : Kinds {
  using Kinds::Kinds;
  Body();
  Body(const Body&);
  Body(Body&&) noexcept;
  Body& operator=(const Body&);
  Body& operator=(Body&&) noexcept;
  ~Body();

  bool operator==(const Body& other) const;
};

/// Who caused an event. The operator may act in any agent's name, which the body then holds.
struct Actor {
  AgentId id;
  ActorKind kind{};
  Assurance assurance{};

  static Actor system() { return {.id = AgentId{"system"}, .kind = ActorKind::system}; }
  static Actor the_operator() { return {.id = AgentId{"operator"}, .kind = ActorKind::operator_}; }
  static Actor person(const AgentId& name) {
    return {.id = name, .kind = ActorKind::person, .assurance = Assurance::authenticated};
  }
  static Actor machine(const AgentId& name) {
    return {.id = name, .kind = ActorKind::machine, .assurance = Assurance::authenticated};
  }
  static Actor joined(const AgentId& agent) {
    return {.id = agent, .kind = ActorKind::joined, .assurance = Assurance::authenticated};
  }
  static Actor meshfleet() {
    return {
        .id = AgentId{"meshfleet"}, .kind = ActorKind::system, .assurance = Assurance::imported};
  }

  bool is_imported() const { return assurance == Assurance::imported; }
  bool is_authenticated() const { return assurance == Assurance::authenticated; }
  bool operator==(const Actor&) const = default;
};

struct Event {
  Position position;
  Time time;
  std::uint32_t version = format_version;
  bool ends_command = true;
  Actor actor;
  std::optional<Time> original_time{};
  Body body;
  std::optional<Salt> salt{};

  /// When it happened, which for imported history is before it was appended.
  Time happened_at() const { return original_time.value_or(time); }
  bool operator==(const Event&) const = default;
};

}  // namespace meshledger
