// Whole fleets of real processes, through the tools.

#include <thread>

#include <benchmark/benchmark.h>

#include "bench/proc.hpp"
#include "cli/workspace.hpp"
#include "mcp/tools/catalog.hpp"

namespace meshledger {
namespace {

using namespace std::chrono_literals;

class Fleet {
 public:
  Fleet(std::string_view runtime, std::int64_t size) {
    const auto agent = object_of({{"role", "r"}, {"prompt", "count these"}, {"runtime", runtime}});
    id_ = call("spawn_fleet", {{"agents", JsonArray(static_cast<std::size_t>(size), agent)}})
              .at("fleet_id");
  }

  Json ask(std::string_view tool) { return call(tool, {{"fleet_id", id_}, {"wait_ms", 50'000}}); }

 private:
  Json call(std::string_view tool, std::initializer_list<JsonField> arguments) {
    return *workspace_.executor().call(*mcp::find_tool(tool), object_of(arguments));
  }

  TemporaryFolder folder_;
  cli::Workspace workspace_{{.environment = {{"MESHLEDGER_COMMAND", R"(["/bin/sleep", "60"])"}},
                             .named_ledger = folder_.path(),
                             .token = {},
                             .program = MESHLEDGER_PROGRAM},
                            cli::Workspace::IfAbsent::create};
  Json id_;
};

void spawn_and_collect(benchmark::State& state) {
  while (state.KeepRunning()) {
    Fleet fleet{"local-demo", state.range(0)};
    if (fleet.ask("collect_results").at("delivered") != state.range(0))
      state.SkipWithError("a worker was lost");
  }
}

/// Its time is only that of the watch. The counters are the result.
void waiting_supervisor(benchmark::State& state) {
  constexpr auto watch = 12s;
  Fleet fleet{"command", 1};
  std::this_thread::sleep_for(1s);
  const auto worker = as_integer(fleet.ask("fleet_status").at("agents").at(0).at("pid"));
  const auto supervisor = figure_of(worker, "status", "PPid:");
  const auto nanoseconds_on_cpu = [supervisor] { return figure_of(supervisor, "schedstat", ""); };

  const auto before = nanoseconds_on_cpu();
  while (state.KeepRunning()) std::this_thread::sleep_for(watch);
  state.counters["cpu_us_per_s"] =
      static_cast<double>(nanoseconds_on_cpu() - before) / 1000 / watch.count();
  state.counters["private_kB"] = static_cast<double>(figure_of(supervisor, "status", "RssAnon:"));
  fleet.ask("cancel_fleet");
}

BENCHMARK(spawn_and_collect)->Arg(100)->Iterations(5)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(waiting_supervisor)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace meshledger
