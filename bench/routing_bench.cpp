#include <array>
#include <random>

#include <benchmark/benchmark.h>

#include "bench/filled_ledger.hpp"
#include "bench/timing.hpp"
#include "cli/client.hpp"
#include "mesh/routing/rules.hpp"
#include "mesh/routing/words.hpp"

namespace meshledger {
namespace {

cli::Settings routing_settings_of(const FilledLedger& ledger) {
  return {.environment = {},
          .named_ledger = ledger.folder.path(),
          .token = {},
          .program = MESHLEDGER_PROGRAM};
}

/// Each has a role, five skills and ten outcomes.
void register_agents(FilledLedger& ledger, std::int64_t count) {
  constexpr std::array roles{"Backend engineer", "Frontend developer", "Security reviewer",
                             "Data analyst", "QA tester"};
  std::mt19937 random{static_cast<unsigned>(count)};
  auto batch = ledger.log.write();
  for (std::int64_t index = 0; index < count; ++index) {
    CapabilityRegistered capability{.agent = AgentId::fresh(),
                                    .fleet = FleetId{"fleet"},
                                    .role = roles.at(random() % roles.size()),
                                    .skills = {}};
    while (capability.skills.size() < 5)
      capability.skills.emplace_back(mesh::thesaurus()[random() % mesh::thesaurus().size()].word);
    mesh::record(batch, mesh::RegisterCapability{capability});
    for (const auto& skill : capability.skills) {
      for (const bool success : {true, random() % 2 == 0}) {
        mesh::record(batch,
                     mesh::RecordRoutingOutcome{
                         {.agent = capability.agent, .capability_key = skill, .success = success}});
      }
    }
  }
  std::move(batch).commit();
  ledger.store.advance_fully(ignore_progress);
}

/// A whole call to a server process. The counter is for its first, which reads every capability.
void route_work(benchmark::State& state, const std::optional<std::string>& capability_key) {
  FilledLedger ledger{0};
  register_agents(ledger, state.range(0));
  cli::Client client{routing_settings_of(ledger)};
  const auto route = [&] {
    const auto reply = client.call(
        "route_work", {{"description", "Fix the slow db query behind the login endpoint"},
                       {"top_n", 3},
                       {"capability_key", capability_key}});
    if (items_in(reply.at("matches")).size() != 3) state.SkipWithError("matches are missing");
  };
  state.counters["first_ms"] = milliseconds_for(route);
  while (state.KeepRunning()) route();
}

void get_health(benchmark::State& state) {
  cli::Client client{routing_settings_of(FilledLedger::shared(state.range(0)))};
  client.call("get_health");  // The first call hashes the program.
  while (state.KeepRunning()) {
    if (client.call("get_health").at("status") != "ok") state.SkipWithError("it is not healthy");
  }
}

BENCHMARK_CAPTURE(route_work, by_all_outcomes, {})
    ->Arg(1000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(route_work, by_one_key, "sql")
    ->Arg(1000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(get_health)->Arg(20'000)->Arg(200'000)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace meshledger
