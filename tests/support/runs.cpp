#include "tests/support/runs.hpp"

namespace meshledger::testing {

mesh::OpenRun run_named(const std::string& name, bool has_goal) {
  const auto words = Text::salted("succeed");
  return {.run = {.run = RunId{name},
                  .session = "session",
                  .goal = has_goal ? std::optional{Goal{.statement = words}} : std::nullopt,
                  .title = has_goal ? std::nullopt : std::optional{words},
                  .task_limit = 64},
          .graph = {.graph = GraphId{name}, .run = RunId{name}}};
}

TaskAdded task_named(const std::string& name, const GraphOpened& graph, std::uint32_t ordinal,
                     bool is_of_goal) {
  return {.task = TaskId{name},
          .run = graph.run,
          .graph = graph.graph,
          .ordinal = ordinal,
          .key = is_of_goal ? std::optional{name} : std::nullopt,
          .role = is_of_goal ? std::nullopt : std::optional{"subtask"},
          .brief = {.objective = Text::salted("work")},
          .dependency_failure = is_of_goal ? DependencyFailure::fail : DependencyFailure::hold,
          .worker = WorkerOrder{.runtime = "none",
                                .host = "here",
                                .directory = "/",
                                .allowance = {.overall = 100, .per_runtime = 100},
                                .depth_limit = 3},
          .author = Actor::the_operator().id};
}

}  // namespace meshledger::testing
