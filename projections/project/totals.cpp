#include "projections/project/totals.hpp"

#include "mesh/fleets/fleet.hpp"

namespace meshledger::projections {
namespace {

template <class... Kind>
bool is_one_of(const Body& body) {
  return (std::holds_alternative<Kind>(body) || ...);
}

}  // namespace

void count_in(Totals& totals, const eventlog::Snapshot& log, const Event& event) {
  const mesh::History before{log, event.position};
  const auto& body = event.body;
  if (is_one_of<FleetCreated>(body)) ++totals["fleets"];
  if (is_one_of<AgentSpawned, AgentJoined>(body)) ++totals["agents"];
  if (is_one_of<MessageSent>(body)) ++totals["messages"];
  if (is_one_of<WorkReceiptRecorded>(body)) ++totals["work_receipts"];
  if (const auto* capability = std::get_if<CapabilityRegistered>(&body)) {
    if (!before.has(mesh::keys::capability(capability->agent))) ++totals["capabilities"];
  }
  if (const auto* change = std::get_if<FleetStatusChanged>(&body)) {
    const bool was_abandoned = mesh::status_of(before, change->fleet) == FleetStatus::abandoned;
    const bool is_abandoned = change->status == FleetStatus::abandoned;
    if (is_abandoned != was_abandoned) totals["abandoned_fleets"] += is_abandoned ? 1 : -1;
  }
}

}  // namespace meshledger::projections
