#include "workers/budgets/admission.hpp"

#include <set>

#include "mesh/budgets/standing.hpp"
#include "mesh/runs/keys.hpp"
#include "settings/prices.hpp"
#include "workers/dispatch/process_tree.hpp"

namespace meshledger::workers {
namespace {

Refusal unenforceable(std::string_view figure, std::string_view reason) {
  return refuse(Refusal::budget_unenforceable, "a budget in {} cannot be enforced, as {}", figure,
                reason);
}

void append(mesh::Standings& standings, const mesh::Standings& more) {
  standings.insert(standings.end(), more.begin(), more.end());
}

mesh::Standings unspent(const Account& account, const std::optional<Budget>& budget) {
  if (!budget) return {};
  return {{.budget = *budget, .spent = {.account = account}}};
}

/// Takes the events of one decision in their order. The history has none of them yet.
class Admission {
 public:
  Admission(const mesh::RuleContext& context, const Path& ledger,
            const WorkerSettings& worker_settings)
      : context_{context}, ledger_{ledger}, worker_settings_{worker_settings} {}

  static std::optional<Refusal> take(const auto& /*other*/) { return std::nullopt; }

  std::optional<Refusal> take(const FleetCreated& fleet) {
    of_new_fleet_ = unspent(Account::of(fleet.fleet), fleet.budget);
    if (fleet.repository)
      append(of_new_fleet_,
             mesh::standings_of(context_.history, {Account::of(*fleet.repository)}, context_.now));
    return std::nullopt;
  }

  std::optional<Refusal> take(const AgentSpawned& agent) {
    new_agent_ = &agent;
    return std::nullopt;
  }

  std::optional<Refusal> take(const AttemptQueued& attempt) {
    const AgentSpawned agent = new_agent_ != nullptr
                                   ? *new_agent_
                                   : context_.history.known(mesh::keys::agent(attempt.agent));
    auto standings = standings_over(attempt);
    append(standings, standings_over(agent.fleet));
    if (auto refusal = check_funds(standings)) return refusal;
    return check_worker(mesh::left_of(standings), attempt.runtime, agent.model, agent.review);
  }

  std::optional<Refusal> take(const TaskAdded& task) {
    auto standings = standings_over(task);
    append(standings, unspent(Account::of(task.task), task.budget));
    if (auto refusal = check_funds(standings)) return refusal;
    if (const auto& order = task.worker)
      return check_worker(mesh::left_of(standings), order->runtime, order->model, order->review);
    if (task.budget || (task.executor == Executor::remote_mesh && !standings.empty()))
      return unenforceable("dollars or tokens", "meshledger does not run that task's agent");
    return std::nullopt;
  }

  /// A task that is retried, or started by hand.
  std::optional<Refusal> take(const TaskMoved& move) {
    if (move.to != TaskPhase::waiting && move.to != TaskPhase::ready &&
        move.to != TaskPhase::handing_over)
      return std::nullopt;
    return take(TaskAdded{context_.history.known(mesh::keys::task(move.task))});
  }

 private:
  mesh::Standings standings_over(const auto& work) const {
    return mesh::standings_over(context_.history, work, context_.now);
  }

  /// Adds the budgets that the decision's new fleet brings.
  std::optional<Refusal> check_funds(mesh::Standings& standings) {
    if (!std::exchange(has_checked_caller_, true)) {
      if (auto refusal = check_not_evading(context_, ledger_)) return refusal;
    }
    append(standings, of_new_fleet_);
    const auto spent = mesh::first_exhausted(standings);
    if (!spent) return std::nullopt;
    return refuse(Refusal::budget_exhausted, "{}", mesh::describe_exhaustion(*spent));
  }

  std::optional<Refusal> check_worker(const Budget& limits, const std::string& runtime,
                                      const std::optional<std::string>& model,
                                      const std::optional<ReviewTerms>& review) {
    auto ids = review.value_or(ReviewTerms{}).runtimes;
    ids.insert(ids.begin(), runtime);
    for (const auto& id : ids) {
      // A reviewer takes over the model only on its author's runtime.
      const auto its_model = id == runtime ? model : std::nullopt;
      const auto* known = worker_settings_.find_runtime(id);
      if (known == nullptr ||
          !checked_.emplace(id, its_model, limits.cost.has_value(), limits.tokens.has_value())
               .second)
        continue;
      if (auto refusal = check_enforceable(limits, *known, its_model, worker_settings_.environment))
        return refusal;
    }
    return std::nullopt;
  }

  const mesh::RuleContext& context_;
  const Path& ledger_;
  const WorkerSettings& worker_settings_;
  mesh::Standings of_new_fleet_;
  const AgentSpawned* new_agent_ = nullptr;
  bool has_checked_caller_ = false;
  /// Each check reads files, and a run may have thousands of tasks that are alike.
  std::set<std::tuple<std::string, std::optional<std::string>, bool, bool>> checked_;
};

}  // namespace

std::optional<Refusal> check_enforceable(const Budget& limits, const Runtime& runtime,
                                         const std::optional<std::string>& model,
                                         const Environment& environment) {
  if (runtime.kind == Runtime::Kind::demo) return std::nullopt;
  if (limits.tokens && !runtime.reports_tokens)
    return unenforceable(
        "tokens", fmt::format("the runtime {} does not report them while it works", runtime.id));
  if (!limits.cost || runtime.reports_cost) return std::nullopt;
  if (!runtime.reports_tokens) {
    return unenforceable(
        "dollars",
        fmt::format(
            "the runtime {} does not report its cost{}", runtime.id,
            runtime.speaks_acp
                ? R"(. If that agent does, give it "reports_cost": true in MESHLEDGER_ACP_AGENTS)"
                : ""));
  }
  const auto name =
      model || runtime.usual_model == nullptr ? model : runtime.usual_model(environment);
  try {
    if (settings::PriceTable::load(environment).price_of(name.value_or(""))) return std::nullopt;
  } catch (const std::invalid_argument& fault) {
    return unenforceable("dollars", fmt::format("the prices cannot be read: {}", fault.what()));
  }
  return unenforceable(
      "dollars",
      name ? explain_missing_price(*name, environment)
           : fmt::format("{} reports no cost, and its settings name no model. Give a 'model' that "
                         "has a price in {}, or a budget in tokens",
                         runtime.id, settings::PriceTable::file_in(environment).string()));
}

std::string explain_missing_price(const std::string& model, const Environment& environment) {
  return fmt::format(
      "the model {0} has no price. Add `{0}: {{input: X, output: Y}}`, in dollars for a million "
      "tokens, to {1}, or give a budget in tokens",
      model, settings::PriceTable::file_in(environment).string());
}

std::optional<Refusal> check_not_evading(const mesh::RuleContext& context, const Path& ledger) {
  const auto& history = context.history;
  const auto id = history.has(mesh::keys::budgets()) ? enclosing_attempt(ledger) : std::nullopt;
  const auto attempt = id ? history.last(mesh::keys::attempt(*id)) : std::nullopt;
  if (!attempt || context.caller.worker() == attempt->agent ||
      mesh::standings_over(history, AttemptQueued{*attempt}, context.now).empty())
    return std::nullopt;
  return refuse(Refusal::not_allowed,
                "this process runs under the worker {}, which has a budget, so it may start work "
                "only with that worker's token",
                short_form(attempt->agent.str()));
}

std::optional<Refusal> check_admissible(const mesh::RuleContext& context,
                                        std::span<const Body> decision, const Path& ledger,
                                        const WorkerSettings& worker_settings) {
  Admission admission{context, ledger, worker_settings};
  for (const auto& body : decision) {
    if (auto refusal = std::visit([&](const auto& event) { return admission.take(event); }, body))
      return refusal;
  }
  return std::nullopt;
}

}  // namespace meshledger::workers
