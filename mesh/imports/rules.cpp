#include "mesh/imports/rules.hpp"

#include "mesh/core/event_indexer.hpp"
#include "mesh/councils/vote_action.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/replay/redecide.hpp"

namespace meshledger::mesh {
namespace {

constexpr Position announcement{1};

/// Whether an import writes such an event: of the right kind, once, and about what it has brought.
struct Importable {
  const History& before;

  /// MeshFleet's records translate into the kinds below, so any other kind is refused.
  bool operator()(const auto& /*event*/) const { return false; }

  bool operator()(const FleetCreated& event) const {
    return !event.name && !before.has(keys::fleet(event.fleet));
  }

  bool operator()(const FleetTimeoutSet& event) const {
    return before.has(keys::fleet(event.fleet));
  }

  bool operator()(const FleetStatusChanged& event) const {
    return before.has(keys::fleet(event.fleet)) && !before.has(keys::fleet_status(event.fleet));
  }

  bool operator()(const AgentSpawned& event) const { return !before.has(keys::agent(event.agent)); }

  bool operator()(const OutcomeImported& event) const {
    return before.has(keys::agent(event.agent)) && !before.has(keys::imported_outcome(event.agent));
  }

  bool operator()(const MessageSent& event) const {
    return !event.turn && !before.has(keys::message(event.message));
  }

  bool operator()(const MessageAcknowledged& event) const {
    return !before.has(keys::acknowledgement(event.message, event.agent));
  }

  bool operator()(const ReceiptWritten& event) const {
    return !before.has(keys::receipt(event.message, event.agent, event.action));
  }

  bool operator()(const CouncilOpened& event) const {
    return !event.change && !event.require_authenticated &&
           !before.has(keys::council(event.council));
  }

  bool operator()(const BallotCast& event) const {
    const auto action = VoteAction::parse(event.action.value_or(""));
    return !event.seal && before.has(keys::council(event.council)) && action &&
           action->approve == event.vote.approve && action->sequence == event.vote.sequence;
  }

  bool operator()(const CouncilResolved& event) const {
    return before.has(keys::council(event.council)) && !before.has(keys::resolution(event.council));
  }

  bool operator()(const WorkReceiptRecorded& event) const {
    return !before.has(keys::work_receipt(event.task, event.run));
  }

  bool operator()(const RoutingOutcomeRecorded& /*event*/) const { return true; }
  bool operator()(const CapabilityRegistered& /*event*/) const { return true; }
  bool operator()(const TemplateSaved& /*event*/) const { return true; }
  bool operator()(const InboxImported& /*event*/) const { return true; }
  bool operator()(const RemainderImported& /*event*/) const { return true; }
};

}  // namespace

Decision decide(const RuleContext& context, const BeginImport& command) {
  if (context.history.event_at(announcement)) {
    return refuse(Refusal::not_allowed,
                  "the ledger has events already, and an import needs a new one");
  }
  return emit(command.import);
}

Decision decide(const RuleContext& context, const LoseAgent& command) {
  const auto& history = context.history;
  if (context.caller.actor != Actor::system() ||
      !history.has(keys::imported_outcome(command.agent))) {
    return refuse(Refusal::not_allowed, "only the system loses an agent, and only an imported one");
  }
  if (!is_live(status_of(history, command.agent))) return nothing();

  const auto agent = history.known(keys::agent(command.agent));
  const auto status = status_of(history, agent.fleet);
  const auto outcome = fleet_outcome(history, agent, AgentStatus::interrupted);
  if (!status || !outcome || outcome == status) return emit(AgentLost{command.agent});
  return emit(AgentLost{command.agent},
              FleetStatusChanged{.fleet = agent.fleet, .status = *outcome});
}

Position end_of_import(const Event& event) {
  const auto* import = std::get_if<ImportBegan>(&event.body);
  if (import == nullptr || event.position != announcement) return {};
  return {announcement.next().index + import->events};
}

std::optional<Refusal> check_import(const History& before, Position import_end,
                                    const Event& event) {
  if (event.position >= import_end) {
    return refuse(Refusal::not_allowed, "it says that it is imported, and lies outside any import");
  }
  if (event.actor != Actor::meshfleet()) {
    return refuse(Refusal::not_allowed, "it lies within an import, and is not marked as imported");
  }
  if (std::visit(Importable{before}, event.body)) return std::nullopt;
  return refuse(Refusal::not_allowed, "no import writes such a {}", kind_of(event.body));
}

IndexChanges EventIndexer::operator()(const ImportBegan& /*event*/) const { return {}; }

IndexChanges EventIndexer::operator()(const OutcomeImported& event) const {
  IndexChanges changes{.added = {keys::imported_outcome(event.agent)}};
  if (is_live(event.status)) changes.added.push_back(keys::stranded_agent(event.agent));
  return changes;
}

IndexChanges EventIndexer::operator()(const InboxImported& /*event*/) const { return {}; }

IndexChanges EventIndexer::operator()(const RemainderImported& event) const {
  return {.added = {keys::remainders(event.key)}};
}

IndexChanges EventIndexer::operator()(const AgentLost& event) const {
  return {.added = {keys::loss(event.agent)}, .dropped = {keys::stranded_agent(event.agent)}};
}

Decision Redecider::operator()(const ImportBegan& event) const {
  return decide(context, BeginImport{event});
}

Decision Redecider::operator()(const AgentLost& event) const {
  return decide(context, LoseAgent{event.agent});
}

// `check_import` judges these three inside an import, and no command writes them outside one.
Decision Redecider::operator()(const OutcomeImported& /*event*/) const { return out_of_place(); }
Decision Redecider::operator()(const InboxImported& /*event*/) const { return out_of_place(); }
Decision Redecider::operator()(const RemainderImported& /*event*/) const { return out_of_place(); }

}  // namespace meshledger::mesh
