#include "mesh/attempts/permissions.hpp"
#include "mesh/budgets/rules.hpp"
#include "mesh/fleets/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/ledger.hpp"

namespace meshledger::testing {
namespace {

/// One running worker, in the fleet "f" of the repository "r".
struct Spender : Ledger {
  Spender() {
    const auto first = new_agent("f", "a");
    decide_as_operator(mesh::SpawnFleet{.fleet = {.fleet = FleetId{"f"},
                                                  .repository = Repository{"r"},
                                                  .budget = Budget{.cost = 100}},
                                        .new_agents = {first}});
    worker = start(first.attempt);
  }

  static mesh::Charge charge_of(const Worker& spender, std::optional<std::uint64_t> cost) {
    return {.attempt = spender.attempt,
            .agent = AgentId{spender.id},
            .models = {{.model = "m", .usage = {.input_tokens = 10, .cost = cost}}}};
  }

  std::uint64_t spent_on(const auto& id) {
    return mesh::balance_of(mesh::History{log().read()}, Account::of(id), now).cost;
  }

  Worker worker{.id = "", .attempt = {}, .secret = SecretKey::generate()};
};

TEST_CASE_METHOD(Spender, "a charge replaces its attempt's last, so nothing counts twice") {
  CHECK(decide(charge_of(worker, std::nullopt)) == "UsageCharged");
  CHECK(decide(charge_of(worker, 30)) == "UsageCharged");
  CHECK(decide(charge_of(worker, 30)).empty());
  decide(charge_of(worker, 20));
  CHECK(spent_on(FleetId{"f"}) == 20);
  const auto rows = store().ask([](sqlite::Database& database) {
    return database.first<std::string>(
        "SELECT sum(input_tokens) || ' ' || sum(cost_micro_usd) FROM charges");
  });
  CHECK(rows == "10 20");
  CHECK(caught().empty());
}

TEST_CASE_METHOD(Spender, "a day's balance starts again at midnight, and a fleet's does not") {
  now = floor<std::chrono::days>(now) + std::chrono::days{1} - Duration{1};
  decide(charge_of(worker, 30));
  CHECK(spent_on(Repository{"r"}) == 30);
  now += Duration{1};
  CHECK(spent_on(Repository{"r"}) == 0);
  decide(charge_of(worker, 35));
  CHECK(spent_on(Repository{"r"}) == 5);
  CHECK(spent_on(FleetId{"f"}) == 35);
  CHECK(caught().empty());
}

TEST_CASE_METHOD(Spender, "a child in another repository draws on its parent's fleet and day") {
  auto child = new_agent("g", "b", AgentId{"a"});
  decide(mesh::SpawnFleet{.fleet = {.fleet = FleetId{"g"}, .repository = Repository{"other"}},
                          .new_agents = {child}},
         worker);
  decide(charge_of(start(child.attempt), 7));
  CHECK(std::vector{spent_on(FleetId{"f"}), spent_on(FleetId{"g"}), spent_on(Repository{"r"}),
                    spent_on(Repository{"other"})} == std::vector<std::uint64_t>(4, 7));
}

TEST_CASE_METHOD(Spender, "a worker can neither set a budget nor report its own usage") {
  for (const auto& account : {Account::of(FleetId{"f"}), Account::of(Repository{"r"})})
    CHECK(decide(mesh::SetBudget{{.account = account, .budget = {.cost = 999}}}, worker) ==
          "not_allowed");
  CHECK(decide(charge_of(worker, 0), worker) == "not_allowed");
}

TEST_CASE_METHOD(Spender,
                 "the verifier catches a raised budget, a false balance and a false permission") {
  const auto charge = charge_of(worker, 50);
  const auto forgery = GENERATE(0, 1, 2);
  REQUIRE(caught().empty());
  if (forgery == 0)
    forge(worker.actor(), {BudgetSet{.account = Account::of(FleetId{"f"}), .budget = {}}});
  if (forgery == 1) {
    forge(Actor::system(), {UsageCharged{.attempt = charge.attempt,
                                         .agent = charge.agent,
                                         .models = charge.models,
                                         .balances = {{.account = Account::of(FleetId{"f"})}}}});
  }
  if (forgery == 2) {
    forge(Actor::system(), {PermissionDecided{.attempt = charge.attempt,
                                              .agent = charge.agent,
                                              .request = Text::salted("ls"),
                                              .is_allowed = true,
                                              .ground = PermissionGround::person}});
  }
  CHECK_FALSE(caught().empty());
}

}  // namespace
}  // namespace meshledger::testing
