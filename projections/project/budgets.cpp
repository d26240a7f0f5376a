#include <map>

#include "mesh/budgets/standing.hpp"
#include "projections/project/projector.hpp"
#include "schema/usage.hpp"

namespace meshledger::projections {
namespace {

/// It is negative where a host has corrected its count.
std::int64_t growth(std::optional<std::uint64_t> before, std::optional<std::uint64_t> after) {
  return static_cast<std::int64_t>(after.value_or(0) - before.value_or(0));
}

}  // namespace

void Projector::operator()(const BudgetSet& event) const {
  set_budget(event.account, event.budget);
}

void Projector::set_budget(const Account& account, const Budget& budget) const {
  database_.insert("budgets",
                   {{"kind", account.kind},
                    {"id", account.id},
                    {"cost_micro_usd", budget.cost},
                    {"tokens", budget.tokens}},
                   sqlite::OnConflict::replace);
}

void Projector::operator()(const UsageCharged& event) const {
  add_charges(event.attempt, event.agent, event.models);
}

/// A row holds what was used since the last, so that an attempt's cost falls on the right days.
void Projector::add_charges(const AttemptId& attempt, const AgentId& agent,
                            const std::vector<ModelUsage>& models) const {
  std::map<std::string, std::pair<Usage, std::optional<Usage>>> changes;
  for (const auto& [model, usage] : mesh::usage_of({log_, position_}, attempt))
    changes[model].first = usage;
  for (const auto& [model, usage] : models) changes[model].second = usage;

  for (const auto& [model, change] : changes) {
    const auto& [before, after] = change;
    if (after == before) continue;
    // Rows with a cost and rows without must not be mixed, or tokens would be priced twice.
    const bool starts_anew = !after || after->cost.has_value() != before.cost.has_value();
    if (starts_anew)
      database_.run("DELETE FROM charges WHERE attempt_id = ? AND model = ?", attempt, model);
    if (after) add_charge(attempt, agent, model, starts_anew ? Usage{} : before, *after);
  }
  if (const auto total = total_of(models)) {
    database_.run(
        "UPDATE attempts SET input_tokens = ?, output_tokens = ?, cost_micro_usd = ? WHERE id = ?",
        total->input_tokens, total->output_tokens, total->cost, attempt);
  }
}

void Projector::add_charge(const AttemptId& attempt, const AgentId& agent, const std::string& model,
                           const Usage& before, const Usage& after) const {
  database_.insert(
      "charges",
      {{"attempt_id", attempt},
       {"model", model},
       {"position", position_},
       {"agent_id", agent},
       {"timestamp", time_},
       {"input_tokens", growth(before.input_tokens, after.input_tokens)},
       {"output_tokens", growth(before.output_tokens, after.output_tokens)},
       {"cost_micro_usd",
        after.cost ? std::optional{growth(before.cost, after.cost)} : std::nullopt},
       {"cache_read_tokens", growth(before.cache_read_tokens, after.cache_read_tokens)},
       {"cache_write_tokens", growth(before.cache_write_tokens, after.cache_write_tokens)}});
}

}  // namespace meshledger::projections
