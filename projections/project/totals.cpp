#include "projections/project/totals.hpp"

#include "mesh/fleets/fleet.hpp"

namespace meshledger::projections {
namespace {

struct Count {
  std::string_view name;
  std::int64_t count = 0;
};

/// What an event adds to which total.
struct TotalsVisitor {
  mesh::History before;

  Count operator()(const auto& /*event*/) const { return {}; }
  Count operator()(const FleetCreated& /*event*/) const { return one_of("fleets"); }
  Count operator()(const AgentSpawned& /*event*/) const { return one_of("agents"); }
  Count operator()(const AgentJoined& /*event*/) const { return one_of("agents"); }
  Count operator()(const MessageSent& /*event*/) const { return one_of("messages"); }
  Count operator()(const WorkReceiptRecorded& /*event*/) const { return one_of("work_receipts"); }

  Count operator()(const CapabilityRegistered& event) const {
    return before.has(mesh::keys::capability(event.agent)) ? Count{} : one_of("capabilities");
  }

  Count operator()(const FleetStatusChanged& event) const {
    const auto is_counted = [](std::optional<FleetStatus> status) {
      return status == FleetStatus::abandoned ? 1 : 0;
    };
    return {.name = "abandoned_fleets",
            .count = is_counted(event.status) - is_counted(mesh::status_of(before, event.fleet))};
  }

  static Count one_of(std::string_view name) { return {.name = name, .count = 1}; }
};

}  // namespace

void count_in(Totals& totals, const eventlog::Snapshot& log, const Event& event) {
  const auto [name, count] =
      std::visit(TotalsVisitor{mesh::History{log, event.position}}, event.body);
  if (count != 0) totals[std::string{name}] += count;
}

}  // namespace meshledger::projections
