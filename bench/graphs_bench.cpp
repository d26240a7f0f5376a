// Task graphs of real processes, through goal_mesh.

#include <fstream>
#include <iterator>

#include <benchmark/benchmark.h>

#include "bench/timing.hpp"
#include "cli/workspace.hpp"
#include "mcp/tools/catalog.hpp"
#include "workers/output/worker_result.hpp"

namespace meshledger {
namespace {

/// The indexes of the tasks that the one at `index` depends on.
using Layout = std::vector<std::int64_t> (*)(std::int64_t index, std::int64_t size);

std::vector<std::int64_t> chain(std::int64_t index, std::int64_t /*size*/) {
  return index == 0 ? std::vector<std::int64_t>{} : std::vector{index - 1};
}

/// All but the last are free at once, and the last waits for them all.
std::vector<std::int64_t> fan_in(std::int64_t index, std::int64_t size) {
  std::vector<std::int64_t> all;
  while (index == size - 1 && std::ssize(all) < index) all.push_back(std::ssize(all));
  return all;
}

JsonArray tasks_of(Layout layout, std::int64_t size) {
  JsonArray tasks;
  for (std::int64_t index = 0; index < size; ++index) {
    std::vector<std::string> keys;
    for (const auto dependency : layout(index, size)) keys.push_back(std::to_string(dependency));
    tasks.emplace_back(object_of({{"key", std::to_string(index)},
                                  {"description", "d"},
                                  {"objective", "o"},
                                  {"acceptance_criteria", std::vector{"a"}},
                                  {"depends_on", keys}}));
  }
  return tasks;
}

/// Each worker adds a line to `folder`/times as it starts, and another as it exits.
void run_graph(benchmark::State& state, const Path& folder, Layout layout) {
  const auto script = fmt::format(
      R"(echo $EPOCHREALTIME >> {0}; echo '{{"schema": "{1}", "outcome": "done", "summary": "s"}}' > $RESULT_PATH; echo $EPOCHREALTIME >> {0})",
      (folder / "times").string(), workers::result_schema);
  const auto command = to_text(to_json(std::vector<std::string>{"/bin/bash", "-c", script}));
  cli::Workspace workspace{
      {.environment = {{"MESHLEDGER_COMMAND", command}, {"MESHLEDGER_GRAPH_MAX_TASKS", "10000"}},
       .named_ledger = folder / "ledger",
       .token = {},
       .program = MESHLEDGER_PROGRAM},
      cli::Workspace::IfAbsent::create};
  const auto goal = object_of({{"statement", "s"}, {"success_criteria", std::vector{"c"}}});
  const auto result = workspace.executor().call(
      *mcp::find_tool("goal_mesh"),
      object_of(
          {{"goal", goal}, {"runtime", "command"}, {"tasks", tasks_of(layout, state.range(0))}}));
  if (!result || result->at("summary").at("reportedAchieved") != state.range(0))
    state.SkipWithError("a task was not achieved");
}

/// From one worker's last act to its dependent's first.
void hand_on(benchmark::State& state) {
  const TemporaryFolder folder;
  while (state.KeepRunning()) run_graph(state, folder.path(), chain);
  std::ifstream times{folder.path() / "times"};
  std::vector<double> gaps;
  const std::vector moments(std::istream_iterator<double>{times}, {});
  for (std::size_t start = 2; start < moments.size(); start += 2)
    gaps.push_back((moments[start] - moments[start - 1]) * 1000);
  state.counters["median_ms"] = median_of(gaps);
  state.counters["p99_ms"] = percentile_of(gaps, 99);
}

void graph(benchmark::State& state, Layout layout) {
  const TemporaryFolder folder;
  const auto time = milliseconds_for([&] {
    while (state.KeepRunning()) run_graph(state, folder.path(), layout);
  });
  state.counters["ms_per_task"] = time / static_cast<double>(state.range(0));
}

void once(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK(hand_on)->Arg(200)->Apply(once);
BENCHMARK_CAPTURE(graph, chain, chain)->Arg(500)->Arg(5000)->Apply(once);
BENCHMARK_CAPTURE(graph, fan_in, fan_in)->Arg(500)->Arg(5000)->Apply(once);

}  // namespace
}  // namespace meshledger
