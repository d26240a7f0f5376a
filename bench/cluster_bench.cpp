// One ledger on a stream with three replicas. Servers and hosts all share this machine.

#include <list>
#include <numeric>
#include <thread>

#include <benchmark/benchmark.h>

#include "bench/filled_ledger.hpp"
#include "bench/nats_servers.hpp"
#include "bench/timing.hpp"
#include "eventlog/cluster/commits.hpp"
#include "eventlog/cluster/membership.hpp"
#include "eventlog/cluster/nats/stream.hpp"
#include "eventlog/cluster/stream_admin.hpp"
#include "schema/limits.hpp"

namespace meshledger {
namespace {

using namespace std::chrono_literals;

const NatsServers& servers() {
  static const NatsServers shared;
  return shared;
}

/// Of a new stream for `log` as it stands.
Binding binding_for(const eventlog::Log& log) {
  const auto end = log.read().end();
  const StreamAddress address{.servers = {servers().urls().front()}, .stream = fresh_uuid()};
  const auto timeout = limits::longest_cluster_timeout;
  return {
      .address = address,
      .subject = eventlog::create_stream(address, end, log.read().root(end), 3, timeout).subject,
      .host = "host",
      .timeout = timeout};
}

/// Replicas of a new ledger, each at a server of its own and with an MCP server on it.
struct Hosts {
  explicit Hosts(std::int64_t count) {
    FilledLedger origin{0};
    auto binding = binding_for(origin.log);
    eventlog::upload(origin.log, binding, ignore_progress);
    while (std::ssize(clients) < count) {
      binding.address.servers = {servers().urls().at(clients.size())};
      const auto& folder = folders.emplace_back().path();
      eventlog::download(folder, mesh::indexer(), binding, ignore_progress);
      clients.emplace_back(settings_of(folder)).call("ping");
    }
  }

  std::list<TemporaryFolder> folders;
  std::list<cli::Client> clients;
};

JsonObject letter() {
  return object_of({{"from_agent_id", "a"},
                    {"to_agent_id", "b"},
                    {"fleet_id", "f"},
                    {"type", "alert"},
                    {"payload", std::string(payload_bytes, 'x')}});
}

void send(cli::Client& client) {
  client.begin_call("send_message", letter());
  client.end_call().at("message_id");
}

/// A whole `send_message`, and a whole query, in turn with a bare publish of as many bytes to
/// another stream. The counters are the result.
void cluster_send(benchmark::State& state) {
  Hosts hosts{1};
  auto& client = hosts.clients.front();
  const auto binding = binding_for(FilledLedger{0}.log);
  eventlog::Stream bare{binding.address, binding.subject};
  auto head = bare.last_sequence(Instant::max());
  std::vector<double> publishes;
  std::vector<double> sends;
  std::vector<double> queries;
  while (state.KeepRunning()) {
    publishes.push_back(milliseconds_for([&] {
      if (bare.publish(std::string(800, 'x'), head++, 1s).kind !=
          eventlog::Stream::Reply::Kind::stored)
        state.SkipWithError("a publish failed");
    }));
    sends.push_back(milliseconds_for([&] { send(client); }));
    queries.push_back(milliseconds_for([&] { client.call("ping"); }));
  }
  state.counters["bare_publish_ms"] = median_of(publishes);
  state.counters["send_ms"] = median_of(sends);
  state.counters["ping_ms"] = median_of(queries);
  state.counters["send_by_publish"] = median_of(sends) / median_of(publishes);
}

/// A new replica of 100,000 events, which were committed so many at a time.
void cluster_catch_up(benchmark::State& state) {
  const auto& origin = FilledLedger::shared(100'000).log;
  const auto binding = binding_for(origin);
  const auto log = origin.read();
  eventlog::Stream stream{binding.address, binding.subject};
  auto head = stream.last_sequence(Instant::max());
  for (Position start; start < log.end();) {
    const auto end =
        std::min(log.end(), Position{start.index + static_cast<std::uint64_t>(state.range(0))});
    for (const auto& message : eventlog::split(eventlog::commit_of(log, start, end), fresh_uuid(),
                                               stream.largest_message()))
      stream.publish(message, head++, 10s);
    start = end;
  }
  while (state.KeepRunning()) {
    const TemporaryFolder replica;
    if (eventlog::download(replica.path(), mesh::indexer(), binding, ignore_progress) != log.end())
      state.SkipWithError("the replica lacks events");
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(log.end().index));
}

/// So many hosts send without pause, so many messages a call.
void cluster_writers(benchmark::State& state) {
  Hosts hosts{state.range(0)};
  const JsonArray letters(static_cast<std::size_t>(state.range(1)), letter());
  std::vector<std::int64_t> calls(hosts.clients.size());
  while (state.KeepRunning()) {
    const auto end = Instant::clock::now() + 5s;
    std::vector<std::jthread> writers;
    for (auto& client : hosts.clients) {
      writers.emplace_back([&, &made = calls.at(writers.size())] {
        for (; Instant::clock::now() < end; ++made)
          client.call("send_messages", {{"messages", letters}});
      });
    }
  }
  const auto all = std::reduce(calls.begin(), calls.end());
  state.SetItemsProcessed(all * state.range(1));
  state.counters["least_share"] =
      static_cast<double>(std::ranges::min(calls)) / static_cast<double>(all);
}

BENCHMARK(cluster_send)->Iterations(2000)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(cluster_catch_up)
    ->Arg(1)
    ->Arg(100)
    ->Iterations(3)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(cluster_writers)
    ->ArgsProduct({{1, 2, 3}, {1, 100}})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace meshledger
