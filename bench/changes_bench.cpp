// `meshledger test` and `meshledger land`, each from the start of its process to its end, for a
// test that does nothing. The argument is the number of files in the repository.

#include <benchmark/benchmark.h>

#include "bench/sample_project.hpp"
#include "bench/timing.hpp"
#include "platform/formats/json/json.hpp"

namespace meshledger {
namespace {

constexpr int sample_changes = 20;

Json json_printed_by(const SampleProject& project, std::vector<std::string> arguments) {
  auto json = parse_json(project.run(std::move(arguments)));
  if (!json) throw std::runtime_error{json.error()};
  return *std::move(json);
}

/// Each adds a file of its own to main as it is now.
std::vector<std::string> independent_branches(const SampleProject& project) {
  std::vector<std::string> branches;
  for (int index = 0; index < sample_changes; ++index) {
    const auto& name = branches.emplace_back(fmt::format("change-{}", index));
    project.git({"switch", "--create", name, "main"});
    project.add(name, name);
    project.commit();
  }
  project.git({"switch", "main"});
  return branches;
}

void test_run(benchmark::State& state) {
  const SampleProject project{state.range(0)};
  std::vector<double> times;
  while (state.KeepRunning()) times.push_back(milliseconds_for([&] { project.run({"test"}); }));
  state.counters["median_ms"] = median_of(times);
}

void land_branch(benchmark::State& state) {
  const SampleProject project{state.range(0)};
  const auto branches = independent_branches(project);
  std::vector<double> times;
  while (state.KeepRunning())
    times.push_back(milliseconds_for([&] { project.run({"land", branches.at(times.size())}); }));
  state.counters["median_ms"] = median_of(times);
}

/// This also checks and removes the worker's worktree.
void land_worker(benchmark::State& state) {
  const SampleProject project{state.range(0)};
  std::vector<double> times;
  while (state.KeepRunning()) {
    const auto script = fmt::format(
        R"(echo > {}; echo '{{"outcome": "done", "summary": "Add"}}' > $RESULT_PATH; echo done; exit)",
        times.size());
    const auto worker = json_printed_by(project, {"do", script, "--runtime", "command", "--json"});
    const std::string agent{text_in(member_of(worker, "agent_id"))};
    times.push_back(milliseconds_for([&] { project.run({"land", agent}); }));
  }
  state.counters["median_ms"] = median_of(times);
}

void land_many(benchmark::State& state) {
  const SampleProject project{state.range(0)};
  const auto test_runs = [&] {
    const auto rows =
        json_printed_by(project, {"sql", "--json", "SELECT count(*) AS runs FROM test_runs"});
    return number_in(member_of(rows.at(0), "runs")).value_or(0);
  };
  auto arguments = independent_branches(project);
  arguments.insert(arguments.begin(), "land");
  const auto before = test_runs();
  while (state.KeepRunning()) project.run(arguments);
  state.counters["changes"] = sample_changes;
  state.counters["test_runs"] = test_runs() - before;
}

void in_large_repository(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(1000)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(test_run)->Apply(in_large_repository)->Iterations(30);
BENCHMARK(land_branch)->Apply(in_large_repository)->Iterations(sample_changes);
BENCHMARK(land_worker)->Apply(in_large_repository)->Iterations(sample_changes);
BENCHMARK(land_many)->Apply(in_large_repository)->Iterations(1);

}  // namespace
}  // namespace meshledger
