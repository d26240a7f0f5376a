#include "mesh/budgets/standing.hpp"

#include <fmt/ranges.h>

#include "mesh/runs/keys.hpp"
#include "schema/usage.hpp"

namespace meshledger::mesh {
namespace {

const Tag<Body> budgets_tag{'b', 'a'};
const Tag<BudgetSet> budget_changes_tag{'b', 's'};
const Tag<UsageCharged> account_charges_tag{'b', 'c'};
const Tag<UsageCharged> attempt_charges_tag{'b', 't'};

constexpr std::uint64_t whole_percent = 100;
/// The share of a budget at which a person is told.
constexpr std::uint64_t warning_percent = 80;

std::uint64_t percent_of(std::uint64_t spent, std::optional<std::uint64_t> limit) {
  if (!limit) return 0;
  return *limit == 0 ? whole_percent
                     : std::min(spent, UINT64_MAX / whole_percent) * whole_percent / *limit;
}

/// A model without a price adds its tokens alone.
Usage known_part_of(const std::vector<ModelUsage>& models) {
  Usage sum;
  for (const auto& each : models) sum = sum + each.usage;
  return sum;
}

void lower_to(std::optional<std::uint64_t>& least, std::optional<std::uint64_t> limit,
              std::uint64_t spent) {
  if (limit) least = std::min(least.value_or(*limit), *limit - std::min(*limit, spent));
}

}  // namespace

Key<Body> keys::budgets() { return {budgets_tag, {}}; }

Key<BudgetSet> keys::budget_changes(const Account& account) {
  return {budget_changes_tag, {name_of(account.kind), account.id}};
}

Key<UsageCharged> keys::charges(const Account& account) {
  return {account_charges_tag, {name_of(account.kind), account.id}};
}

Key<UsageCharged> keys::charges(const AttemptId& attempt) {
  return {attempt_charges_tag, {attempt.str()}};
}

std::uint64_t Standing::percent() const {
  return std::max(percent_of(spent.cost, budget.cost), percent_of(spent.tokens, budget.tokens));
}

Standing::Level Standing::level() const {
  if (percent() >= whole_percent) return Level::exhausted;
  return percent() >= warning_percent ? Level::low : Level::ample;
}

std::string Standing::name() const {
  if (account().kind == AccountKind::day) return "the repository's daily budget";
  return fmt::format("the budget of {} {}", is_of_run ? "run" : name_of(account().kind),
                     short_form(account().id));
}

std::string Standing::figures() const {
  std::vector<std::string> parts;
  if (budget.cost) {
    parts.push_back(fmt::format("{} of {}", dollars_of(static_cast<std::int64_t>(spent.cost)),
                                dollars_of(static_cast<std::int64_t>(*budget.cost))));
  }
  if (budget.tokens) {
    parts.push_back(fmt::format("{} of {} tokens", fmt::group_digits(spent.tokens),
                                fmt::group_digits(*budget.tokens)));
  }
  return fmt::to_string(fmt::join(parts, " and "));
}

Budget budget_of(const History& history, const Account& account) {
  if (const auto change = history.last(keys::budget_changes(account))) return change->budget;
  const auto first_in = [](const auto& origin) {
    return origin ? origin->budget.value_or(Budget{}) : Budget{};
  };
  if (account.kind == AccountKind::day) return {};
  return account.kind == AccountKind::fleet
             ? first_in(history.last(keys::fleet(FleetId{account.id})))
             : first_in(history.last(keys::task(TaskId{account.id})));
}

Balance balance_of(const History& history, const Account& account, Time now) {
  using std::chrono::days;
  const auto charge = history.last(keys::charges(account));
  if (!charge || (account.kind == AccountKind::day && floor<days>(charge->time) < floor<days>(now)))
    return {.account = account};
  const auto balance = std::ranges::find(charge->balances, account, &Balance::account);
  return balance == charge->balances.end() ? Balance{.account = account} : *balance;
}

Balance adjusted(Balance balance, const std::vector<ModelUsage>& before,
                 const std::vector<ModelUsage>& after) {
  const auto replace = [](std::uint64_t& total, std::uint64_t was, std::uint64_t is) {
    total = total + is - std::min(total + is, was);
  };
  const auto earlier = known_part_of(before);
  const auto later = known_part_of(after);
  replace(balance.cost, earlier.cost.value_or(0), later.cost.value_or(0));
  replace(balance.tokens, earlier.tokens(), later.tokens());
  return balance;
}

Standing standing_of(const History& history, const Account& account, Time now) {
  return {
      .budget = budget_of(history, account),
      .spent = balance_of(history, account, now),
      .is_of_run = account.kind == AccountKind::fleet && history.has(keys::run(RunId{account.id}))};
}

Standings standings_of(const History& history, const Accounts& accounts, Time now) {
  Standings standings;
  for (const auto& account : accounts) {
    if (budget_of(history, account).has_limit())
      standings.push_back(standing_of(history, account, now));
  }
  return standings;
}

std::optional<Standing> first_exhausted(const Standings& standings) {
  const auto found = std::ranges::find_if(standings, &Standing::is_exhausted);
  return found == standings.end() ? std::nullopt : std::optional{*found};
}

Budget left_of(const Standings& standings) {
  Budget left;
  for (const auto& [budget, spent, is_of_run] : standings) {
    lower_to(left.cost, budget.cost, spent.cost);
    lower_to(left.tokens, budget.tokens, spent.tokens);
  }
  return left;
}

Standings crossings_at(const History& history, Position position) {
  Standings crossed;
  if (!history.has(keys::budgets())) return crossed;
  const auto charge = history.fact<UsageCharged>(position, Reading::typed_fields);
  const auto before = history.before(position);
  for (const auto& balance : charge.balances) {
    const auto was = standing_of(before, balance.account, charge.time);
    auto is = was;
    is.spent = balance;
    if (is.level() > was.level()) crossed.push_back(is);
  }
  return crossed;
}

std::vector<ModelUsage> usage_of(const History& history, const AttemptId& attempt) {
  if (const auto charge = history.last(keys::charges(attempt))) return charge->models;
  const auto ending = history.last(keys::ending(attempt));
  if (!ending || !ending->usage) return {};
  return {{.model = ending->observed_model.value_or(""), .usage = *ending->usage}};
}

bool is_unreported(const History& history, const AttemptId& attempt) {
  return history.has(keys::ending(attempt)) && history.has(keys::launch(attempt)) &&
         usage_of(history, attempt).empty() &&
         history.known(keys::attempt(attempt)).runtime != "local-demo";
}

std::optional<std::string> resume_command(const Standing& standing) {
  if (standing.account().kind == AccountKind::day) return std::nullopt;
  const bool lacks_dollars =
      percent_of(standing.spent.cost, standing.budget.cost) == standing.percent();
  return fmt::format("resume {} {} N", short_form(standing.account().id),
                     lacks_dollars && standing.budget.cost ? "--budget" : "--token-budget");
}

std::string describe(const Standing& standing) {
  return fmt::format("{}{} is spent ({})",
                     standing.is_exhausted() ? "" : fmt::format("{}% of ", standing.percent()),
                     standing.name(), standing.figures());
}

std::string describe_exhaustion(const Standing& standing) {
  const auto command = resume_command(standing);
  return fmt::format(
      "budget_exhausted: {}. {}", describe(standing),
      command ? fmt::format("A person can go on with `meshledger {}`", *command)
              : "It starts again at midnight UTC, or a person can commit a higher daily_budget; "
                "`meshledger resume` then goes on");
}

}  // namespace meshledger::mesh
