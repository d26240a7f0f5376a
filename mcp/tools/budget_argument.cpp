#include "mcp/tools/budget_argument.hpp"

#include "mesh/budgets/standing.hpp"
#include "schema/limits.hpp"
#include "schema/usage.hpp"

namespace meshledger::mcp {

Property budget_argument(std::string_view description) {
  using namespace schemas;
  const auto has_fitting_dollars = [](inspect::Field budget) {
    const auto dollars = budget["usd"].number();
    return !dollars || budget_cost_of(*dollars);
  };
  const auto has_limit = [](inspect::Field budget) { return !budget.json().empty(); };
  return optional("budget",
                  closed({optional("usd", number(), ""),
                          optional("tokens", integer(1, limits::budget_tokens), "")})
                      .where("usd", "must be from 0.000001 to 1000000", has_fitting_dollars)
                      .where("", "must have usd, tokens or both", has_limit),
                  description);
}

std::optional<Budget> budget_in(const Arguments& args) {
  const auto given = args.find<Arguments>("budget");
  if (!given) return std::nullopt;
  return Budget{.cost = budget_cost_of(given->find<double>("usd").value_or(0)),
                .tokens = given->find<std::uint64_t>("tokens")};
}

std::optional<JsonObject> as_argument(const Budget& budget) {
  if (!budget.has_limit()) return std::nullopt;
  return object_of({{"usd", budget.cost ? std::optional{in_dollars(*budget.cost)} : std::nullopt},
                    {"tokens", budget.tokens}});
}

JsonObject with_budget(const eventlog::Log& log, const Account& account, JsonObject status) {
  const auto standing = mesh::standing_of(mesh::History{log.read()}, account, log.now());
  const auto& [budget, spent, is_of_run] = standing;
  if (const auto limits = as_argument(budget)) {
    set_member(status, "budget",
               object_of({{"spent_usd",
                           budget.cost ? std::optional{in_dollars(spent.cost)} : std::nullopt},
                          {"spent_tokens", spent.tokens},
                          {"exhausted", standing.is_exhausted()}},
                         *limits));
  }
  return status;
}

}  // namespace meshledger::mcp
