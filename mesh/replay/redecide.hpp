#pragma once

#include <map>
#include <span>

#include "mesh/claims/claim.hpp"
#include "mesh/core/identity.hpp"
#include "schema/event_kinds.hpp"

namespace meshledger::mesh {

/// Recovers the command that begins with the first of `events`, and decides it again. The index
/// knows only the claims of the present, so the caller keeps those of that moment.
Decision redecide(const RuleContext& context, std::span<const Event> events,
                  std::map<Repository, Claims>& claims);

/// Does the work of `redecide`. Each feature defines the operators for its kinds beside its rules.
struct Redecider {
  const RuleContext& context;
  /// The event that an operator is given, and the rest of its command.
  std::span<const Event> events;
  std::map<Repository, Claims>& claims;

  MESHLEDGER_OPERATOR_FOR_EACH_KIND(Decision);

  /// The refusal for an event that cannot begin a command.
  static Decision out_of_place();

  /// Null unless the event at that offset in `events` is of this kind.
  template <class Kind>
  const Kind* at(std::size_t offset) const {
    return offset < events.size() ? std::get_if<Kind>(&events[offset].body) : nullptr;
  }

  /// Gives a blank event in place of null. The rules then decide something that the log lacks.
  template <class Kind>
  Kind at_or_blank(std::size_t offset) const {
    const auto* event = at<Kind>(offset);
    return event == nullptr ? Kind{} : *event;
  }

 private:
  // These commands begin with an event of another feature.
  Decision redecide_run_opening(const FleetCreated& event) const;
  Decision redecide_turn(const MessageSent& event, const Turn& turn) const;
  Decision redecide_proposal(const MessageSent& proposal, const CouncilOpened& terms) const;
};

}  // namespace meshledger::mesh
