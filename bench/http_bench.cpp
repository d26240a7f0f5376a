#include <algorithm>

#include <benchmark/benchmark.h>

#include "bench/filled_ledger.hpp"
#include "bench/proc.hpp"
#include "bench/server_process.hpp"
#include "bench/timing.hpp"

namespace meshledger {
namespace {

/// From before another process is asked to send, until the last stream has the event.
void fan_out(benchmark::State& state) {
  const TemporaryFolder ledger;
  const ServerProcess served{settings_of(ledger.path())};
  cli::Client sender{settings_of(ledger.path())};
  std::vector<Descriptor> streams;
  for (std::int64_t count = 0; count < state.range(0); ++count) {
    const auto& stream = streams.emplace_back(served.connect());
    stream.write(fmt::format("GET /events/stream {}\r\n", common_head));
    read_through(stream, ":hb");
  }
  const auto reach_all = [&] {
    sender.call("send_message", {{"from_agent_id", "a"},
                                 {"to_agent_id", "b"},
                                 {"fleet_id", "f"},
                                 {"type", "alert"},
                                 {"payload", std::string(payload_bytes, 'x')}});
    for (const auto& stream : streams) read_through(stream, "event: message_sent");
  };
  std::vector<double> delays;
  while (state.KeepRunning()) delays.push_back(milliseconds_for(reach_all));
  state.counters["median_ms"] = median_of(delays);
  state.counters["worst_ms"] = std::ranges::max(delays);
  state.counters["peak_resident_mb"] =
      static_cast<double>(figure_of(served.pid(), "status", "VmHWM:")) / 1024;
}

/// The same call by turns over stdio and over HTTP, in the modern era, which keeps no session.
void read_over_http(benchmark::State& state, const char* tool) {
  const auto& ledger = FilledLedger::shared(20'000);
  const ServerProcess served{settings_of(ledger.folder.path())};
  cli::Client piped{settings_of(ledger.folder.path())};
  const auto line = served.connect();
  const auto meta = object_of({{"io.modelcontextprotocol/protocolVersion", "2026-07-28"},
                               {"io.modelcontextprotocol/clientCapabilities", JsonObject{}}});
  const auto params = object_of(
      {{"name", tool}, {"arguments", object_of({{"agent_id", "probe"}})}, {"_meta", meta}});
  const auto body = to_text(
      object_of({{"jsonrpc", "2.0"}, {"id", 1}, {"method", "tools/call"}, {"params", params}}));
  const auto request = fmt::format(
      "POST /mcp {}Content-Type: application/json\r\nMCP-Protocol-Version: 2026-07-28\r\n"
      "Mcp-Method: tools/call\r\nMcp-Name: {}\r\nContent-Length: {}\r\n\r\n{}",
      common_head, tool, body.size(), body);

  const auto call_over_stdio = [&] {
    benchmark::DoNotOptimize(piped.call(tool, {{"agent_id", "probe"}}));
  };
  const auto call_over_http = [&] {
    benchmark::DoNotOptimize(
        exchange(line, request).at("result").at("structuredContent").is_object());
  };
  double stdio_ms = 0;
  double http_ms = 0;
  while (state.KeepRunning()) {
    stdio_ms += milliseconds_for(call_over_stdio);
    http_ms += milliseconds_for(call_over_http);
  }
  state.counters["stdio_ms"] = {stdio_ms, benchmark::Counter::kAvgIterations};
  state.counters["http_ms"] = {http_ms, benchmark::Counter::kAvgIterations};
  state.counters["ratio"] = http_ms / stdio_ms;
}

BENCHMARK(fan_out)->Arg(500)->Iterations(200)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(read_over_http, inbox_of_10, "get_inbox")->Iterations(5000)->UseRealTime();
BENCHMARK_CAPTURE(read_over_http, ping, "ping")->Iterations(5000)->UseRealTime();

}  // namespace
}  // namespace meshledger
