// What a host pays for the everyday calls, over stdio. The argument is the number of messages
// already in the ledger. Each time is a median, and all are taken beside one bare flush.

#include <algorithm>
#include <functional>

#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <unistd.h>

#include "bench/filled_ledger.hpp"
#include "bench/proc.hpp"
#include "bench/server_process.hpp"
#include "bench/timing.hpp"

namespace meshledger {
namespace {

constexpr int calls_in_flight = 64;

double median_ms(std::size_t runs, const std::function<void()>& action) {
  std::vector<double> times(runs);
  std::ranges::generate(times, [&] { return milliseconds_for(action); });
  return median_of(std::move(times));
}

/// The floor under a durable write: some bytes more in a file, and one flush.
double flush_ms() {
  const TemporaryFolder folder;
  const auto file = Descriptor::open(folder.path() / "flushed", O_WRONLY | O_CREAT);
  const std::string record(400, 'x');
  return median_ms(200, [&] {
    file.write(record);
    if (fdatasync(file.number()) != 0) throw_errno("cannot flush");
  });
}

double megabytes_in(const Path& folder) {
  std::uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return static_cast<double>(bytes) / limits::mebibyte;
}

/// Gives the arguments of a send to each of 100 recipients, over and over.
using MessageTo = std::function<JsonObject(std::int64_t recipient)>;

JsonObject operators_message_to(std::int64_t recipient) {
  return object_of({{"from_agent_id", "lead"},
                    {"to_agent_id", fmt::format("agent-{}", recipient % 100)},
                    {"fleet_id", "fleet"},
                    {"type", "handoff"},
                    {"payload", std::string(payload_bytes, 'x')}});
}

/// Has the recipients join, and last the client itself, which from then on signs what it sends.
MessageTo join_team(cli::Client& client) {
  const auto join = [&](const std::string& name) {
    return client.call("join_fleet", {{"fleet", "team"}, {"name", name}}).at("agent_id");
  };
  JsonArray members;
  while (members.size() < 100) members.push_back(join(fmt::format("member-{}", members.size())));
  join("author");
  return [members](std::int64_t recipient) {
    return object_of({{"to_agent_id", members.at(static_cast<std::size_t>(recipient % 100))},
                      {"type", "handoff"},
                      {"payload", std::string(payload_bytes, 'x')}});
  };
}

void measure_reads(cli::Client& client, benchmark::UserCounters& figures) {
  const auto inbox = [&] { return client.call("get_inbox", {{"agent_id", "probe"}}); };
  const auto message = items_in(inbox().at("messages")).at(9).at("id");
  figures["inbox_of_10_ms"] = median_ms(200, inbox);
  figures["receipts_ms"] =
      median_ms(200, [&] { client.call("get_receipts", {{"message_id", message}}); });
}

void measure_writes(cli::Client& client, const MessageTo& message_to, const std::string& prefix,
                    benchmark::UserCounters& figures) {
  const auto send_together = [&](int calls) {
    for (int call = 0; call < calls; ++call) client.begin_call("send_message", message_to(call));
    for (int call = 0; call < calls; ++call) client.end_call();
  };
  figures[prefix + "send_ms"] = median_ms(200, [&] { send_together(1); });
  figures[prefix + "pipelined_send_ms"] =
      median_ms(20, [&] { send_together(calls_in_flight); }) / calls_in_flight;

  JsonArray batch;
  while (std::ssize(batch) < batch_size) batch.emplace_back(message_to(std::ssize(batch)));
  figures[prefix + "batch_send_ms"] =
      median_ms(20, [&] { client.call("send_messages", {{"messages", batch}}); }) / batch_size;
}

void over_mcp(benchmark::State& state) {
  const FilledLedger ledger{state.range(0)};
  const auto settings = settings_of(ledger.folder.path());
  auto& figures = state.counters;
  figures["disk_mb"] = megabytes_in(ledger.folder.path());
  while (state.KeepRunning()) {
    figures["flush_ms"] = flush_ms();
    figures["start_to_stop_ms"] = median_ms(20, [&] { cli::Client{settings}.call("ping"); });
    cli::Client client{settings};
    figures["idle_private_mb"] =
        static_cast<double>(figure_of(client.pid(), "status", "RssAnon:")) / 1024;
    measure_reads(client, figures);
    measure_writes(client, operators_message_to, "", figures);
    measure_writes(client, join_team(client), "signed_", figures);
  }
}

BENCHMARK(over_mcp)->Arg(20'000)->Arg(200'000)->Arg(2'000'000)->Iterations(1)->UseRealTime()->Unit(
    benchmark::kSecond);

}  // namespace
}  // namespace meshledger
