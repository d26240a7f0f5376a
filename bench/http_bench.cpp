// `meshledger serve` as a process of its own, with clients on plain sockets.

#include <algorithm>
#include <csignal>

#include <arpa/inet.h>
#include <benchmark/benchmark.h>
#include <sys/socket.h>

#include "bench/filled_ledger.hpp"
#include "bench/proc.hpp"
#include "cli/client.hpp"

namespace meshledger {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

cli::Settings settings_of(const Path& ledger) {
  return {.environment = {{"MESHLEDGER_IMPORT", "0"},
                          {"MESHFLEET_SSE_TOKEN", "token"},
                          {"MESHFLEET_MAX_EVENT_STREAM_CONNECTIONS", "500"}},
          .named_ledger = ledger,
          .token = {},
          .program = MESHLEDGER_PROGRAM};
}

std::string read_through(const Descriptor& from, std::string_view wanted) {
  std::string text;
  while (text.find(wanted) == std::string::npos) {
    if (from.read_into(text) == 0) throw std::runtime_error{"the listener hung up: " + text};
  }
  return text;
}

class Served {
 public:
  explicit Served(const cli::Settings& settings) {
    const auto output = runtime::Pipe::open();
    pid_ = runtime::start_child(
        {.program = settings.program,
         .arguments = {"serve", "--port", "0", "--ledger", settings.ledger().string()},
         .environment = settings.environment,
         .descriptors = {STDIN_FILENO, output.writer.number(), STDERR_FILENO}});
    const auto greeting = read_through(output.reader, "\n");
    port_ = static_cast<std::uint16_t>(
        std::stoi(greeting.substr(greeting.rfind(':', greeting.find('\n')) + 1)));
  }

  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;

  ~Served() {
    kill(pid_, SIGTERM);
    runtime::wait_for_child(pid_);
  }

  int pid() const { return pid_; }

  Descriptor connect() const {
    Descriptor line{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(port_),
                              .sin_addr = {htonl(INADDR_LOOPBACK)},
                              .sin_zero = {}};
    if (::connect(line.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw_errno("cannot connect");
    return line;
  }

 private:
  int pid_ = 0;
  std::uint16_t port_ = 0;
};

constexpr std::string_view common_head =
    "HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer token\r\n";

/// From before another process is asked to send, until the last stream has the event.
void fan_out(benchmark::State& state) {
  const TemporaryFolder ledger;
  const Served served{settings_of(ledger.path())};
  cli::Client sender{settings_of(ledger.path())};
  std::vector<Descriptor> streams;
  for (std::int64_t count = 0; count < state.range(0); ++count) {
    const auto& stream = streams.emplace_back(served.connect());
    stream.write(fmt::format("GET /events/stream {}\r\n", common_head));
    read_through(stream, ":hb");
  }
  std::vector<double> delays;
  while (state.KeepRunning()) {
    const auto start = Instant::clock::now();
    sender.call("send_message", {{"from_agent_id", "a"},
                                 {"to_agent_id", "b"},
                                 {"fleet_id", "f"},
                                 {"type", "alert"},
                                 {"payload", std::string(payload_bytes, 'x')}});
    for (const auto& stream : streams) read_through(stream, "event: message_sent");
    delays.push_back(Milliseconds{Instant::clock::now() - start}.count());
  }
  std::ranges::sort(delays);
  state.counters["median_ms"] = delays[delays.size() / 2];
  state.counters["worst_ms"] = delays.back();
  state.counters["peak_resident_mb"] =
      static_cast<double>(figure_of(served.pid(), "status", "VmHWM:")) / 1024;
}

/// Like cli::Client, it waits for the whole reply and parses it.
Json post(const Descriptor& line, const std::string& request) {
  line.write(request);
  auto reply = read_through(line, "\r\n\r\n");
  const auto body = reply.find("\r\n\r\n") + 4;
  constexpr std::string_view length = "Content-Length: ";
  const auto size = std::stoul(reply.substr(reply.find(length) + length.size(), 20));
  while (reply.size() < body + size) line.read_into(reply);
  return (*parse_json(std::string_view{reply}.substr(body))).at("result").at("structuredContent");
}

/// The same call by turns over stdio and over HTTP, in the modern era, which keeps no session.
void read_over_http(benchmark::State& state, const char* tool) {
  const auto& ledger = FilledLedger::shared(20'000);
  const Served served{settings_of(ledger.folder.path())};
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

  Milliseconds over_stdio{};
  Milliseconds over_http{};
  while (state.KeepRunning()) {
    const auto start = Instant::clock::now();
    benchmark::DoNotOptimize(piped.call(tool, {{"agent_id", "probe"}}));
    const auto between = Instant::clock::now();
    benchmark::DoNotOptimize(post(line, request));
    over_stdio += between - start;
    over_http += Instant::clock::now() - between;
  }
  state.counters["stdio_ms"] = {over_stdio.count(), benchmark::Counter::kAvgIterations};
  state.counters["http_ms"] = {over_http.count(), benchmark::Counter::kAvgIterations};
  state.counters["ratio"] = over_http / over_stdio;
}

BENCHMARK(fan_out)->Arg(500)->Iterations(200)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(read_over_http, inbox_of_10, "get_inbox")->Iterations(5000)->UseRealTime();
BENCHMARK_CAPTURE(read_over_http, ping, "ping")->Iterations(5000)->UseRealTime();

}  // namespace
}  // namespace meshledger
