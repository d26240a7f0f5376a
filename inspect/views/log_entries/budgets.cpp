#include "inspect/views/log_entries/log_entry_builder.hpp"
#include "mesh/runs/keys.hpp"
#include "schema/usage.hpp"

namespace meshledger::inspect {

LogEntry LogEntryBuilder::operator()(const BudgetSet& event) const {
  const auto& [kind, id] = event.account;
  std::optional<FleetId> fleet;
  if (kind == AccountKind::fleet) fleet = FleetId{id};
  if (const auto task =
          kind == AccountKind::task ? history.last(mesh::keys::task(TaskId{id})) : std::nullopt)
    fleet = task->run;
  return {"budget_set", object_of({{"fleet_id", fleet},
                                   {"kind", kind},
                                   {"id", id},
                                   {"cost_micro_usd", event.budget.cost},
                                   {"tokens", event.budget.tokens}})};
}

LogEntry LogEntryBuilder::operator()(const UsageCharged& event) const {
  const auto total = total_of(event.models).value_or(Usage{});
  return {"usage_charged", about(event.agent, {{"attempt_id", event.attempt},
                                               {"input_tokens", total.input_tokens},
                                               {"output_tokens", total.output_tokens},
                                               {"cost_micro_usd", total.cost}})};
}

}  // namespace meshledger::inspect
