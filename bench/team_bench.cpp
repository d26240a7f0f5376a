// Joined agents, each with a server process of its own.

#include <list>
#include <thread>

#include <benchmark/benchmark.h>

#include "bench/filled_ledger.hpp"
#include "bench/proc.hpp"
#include "bench/timing.hpp"
#include "cli/client.hpp"
#include "cli/command_refused.hpp"
#include "mesh/core/scope.hpp"
#include "mesh/fleets/joining.hpp"
#include "mesh/sessions/rules.hpp"

namespace meshledger {
namespace {

using namespace std::chrono_literals;

cli::Settings member_settings_of(const TemporaryFolder& ledger, const std::string& name) {
  return {.environment = {{"MESHLEDGER_AGENT", "team/" + name}, {"MESHLEDGER_IMPORT", "0"}},
          .named_ledger = ledger.path(),
          .token = {},
          .program = MESHLEDGER_PROGRAM};
}

/// From the sender's reply to the waiter's. The counters are the result.
void waking(benchmark::State& state) {
  const TemporaryFolder ledger;
  cli::Client waiter{member_settings_of(ledger, "waiter")};
  cli::Client sender{member_settings_of(ledger, "sender")};
  std::vector<double> delays;
  while (state.KeepRunning()) {
    Instant sent_at;
    std::jthread sending{[&] {
      std::this_thread::sleep_for(10ms);
      sender.call("send_message", {{"to_agent_id", "waiter"},
                                   {"type", "alert"},
                                   {"payload", std::string(payload_bytes, 'x')}});
      sent_at = Instant::clock::now();
    }};
    const auto mail = waiter.call("wait_for_message");
    const auto woken_at = Instant::clock::now();
    sending.join();
    delays.push_back(Milliseconds{woken_at - sent_at}.count());
    waiter.call("ack_message", {{"message_id", mail.at("messages").at(0).at("id")}});
  }
  state.counters["median_ms"] = median_of(delays);
  state.counters["p99_ms"] = percentile_of(delays, 99);
}

/// Its time is only that of the watch. The counter is for all the waiters together.
void idle_waiters(benchmark::State& state) {
  constexpr auto watch = 20s;
  const TemporaryFolder ledger;
  std::list<cli::Client> waiters;
  for (std::int64_t index = 0; index < state.range(0); ++index)
    waiters.emplace_back(member_settings_of(ledger, fmt::to_string(index)));
  std::vector<std::jthread> waits;
  for (auto& waiter : waiters)
    waits.emplace_back([&waiter] { waiter.call("wait_for_message", {{"timeout_ms", 24'000}}); });
  const auto nanoseconds_on_cpu = [&] {
    std::int64_t total = 0;
    for (const auto& waiter : waiters) total += figure_of(waiter.pid(), "schedstat", "");
    return total;
  };

  std::this_thread::sleep_for(2s);
  const auto before = nanoseconds_on_cpu();
  while (state.KeepRunning()) std::this_thread::sleep_for(watch);
  state.counters["cpu_us_per_s"] =
      static_cast<double>(nanoseconds_on_cpu() - before) / 1000 / watch.count();
}

void add_past_sessions(const Path& ledger, const FleetId& team, std::int64_t count) {
  eventlog::Log log{ledger, eventlog::Access::write, mesh::indexer()};
  log.transact([&](eventlog::Batch& batch) {
    for (std::int64_t index = 0; index < count; ++index) {
      const auto agent = AgentId::fresh();
      const SessionId session{agent.str()};
      const auto key = SecretKey::generate().public_key();
      const mesh::Join join{.member = {.agent = agent,
                                       .fleet = team,
                                       .name = fmt::format("past-{}", index),
                                       .key = key,
                                       .is_for_session = true}};
      cli::value_or_throw(
          mesh::execute(batch, {.actor = Actor::the_operator()}, mesh::rule_for(join)));
      const SessionStarted start{.agent = agent,
                                 .session = session,
                                 .host = "claude",
                                 .repository = mesh::repository_of(mesh::History{batch}, agent)};
      cli::value_or_throw(
          mesh::execute(batch, {.actor = Actor::joined(agent)}, mesh::rule_for(start)));
      mesh::record(batch, mesh::EndSession{.session = session, .reason = "other"});
    }
  });
}

/// Calls that list a team of two, after so many sessions have come and gone. The counters are the
/// result.
void past_sessions(benchmark::State& state) {
  const TemporaryFolder ledger;
  cli::Client peer{member_settings_of(ledger, "peer")};
  cli::Client member{member_settings_of(ledger, "member")};
  const FleetId team{as_string(peer.call("catch_up").at("fleet_id"))};
  add_past_sessions(ledger.path(), team, state.range(0));
  std::vector<double> catching_up;
  std::vector<double> broadcasting;
  while (state.KeepRunning()) {
    catching_up.push_back(milliseconds_for([&] { member.call("catch_up"); }));
    broadcasting.push_back(milliseconds_for([&] {
      member.call("send_message", {{"to_agent_id", "*"}, {"type", "alert"}, {"payload", "x"}});
    }));
  }
  state.counters["catch_up_ms"] = median_of(catching_up);
  state.counters["broadcast_ms"] = median_of(broadcasting);
}

/// A page of one agent's mail, by a word that every message has.
void search_page(benchmark::State& state) {
  auto& ledger = FilledLedger::shared(state.range(0));
  const projections::search::Question question{.words = std::string(payload_bytes, 'x'),
                                               .agent = AgentId{"agent-7"}};
  const auto indexing_ms = milliseconds_for([&] { ledger.store.search(question, 1); });
  state.counters["indexing_us_each"] = indexing_ms * 1000 / static_cast<double>(state.range(0));
  while (state.KeepRunning()) {
    if (ledger.store.search(question, 20).size() != 20) state.SkipWithError("the page is short");
  }
}

BENCHMARK(waking)->Iterations(500)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(idle_waiters)->Arg(50)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK(past_sessions)->Arg(0)->Arg(10'000)->Iterations(200)->Unit(benchmark::kMillisecond);
BENCHMARK(search_page)->Arg(20'000)->Arg(200'000)->Iterations(200)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace meshledger
