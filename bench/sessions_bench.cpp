// A session's hooks, and `why`, from the start of the process to its end.

#include <benchmark/benchmark.h>

#include "bench/busy_ledger.hpp"
#include "bench/sample_project.hpp"
#include "bench/timing.hpp"
#include "schema/ids.hpp"

namespace meshledger {
namespace {

/// A session of Claude Code in a repository of 1,000 files, on the ledger of 1,000,000 events.
class PlayedSession {
 public:
  PlayedSession() { tell("SessionStart", {}); }

  const SampleProject& project() const { return project_; }

  std::string run(std::vector<std::string> arguments, std::string_view input = {}) const {
    arguments.insert(arguments.end(), {"--ledger", busy_ledger()});
    return project_.run(std::move(arguments), input);
  }

  void tell(std::string_view event, const JsonObject& more) {
    const auto input = to_text(object_of({{"hook_event_name", event}, {"session_id", id_}}, more));
    last_ms = milliseconds_for([&] { run({"hook", "--json", "--host", "claude"}, input); });
  }

  /// Adds ten lines to a file, with the tool of that name. Returns the times of its two hooks.
  std::pair<double, double> edit(std::string_view tool) {
    for (int line = 0; line < 10; ++line)
      content_ += fmt::format("int value_{} = next();\n", ++lines_);
    const auto call = object_of(
        {{"tool_name", tool},
         {"tool_use_id", fresh_uuid()},
         {"tool_input",
          object_of({{"file_path", file}, {"content", content_}, {"command", "generate"}})}});
    tell("PreToolUse", call);
    const auto before_ms = last_ms;
    project_.add(file, content_);
    tell("PostToolUse", call);
    return {before_ms, last_ms};
  }

  static constexpr const char* file = "src/values.c";
  double last_ms = 0;

 private:
  SampleProject project_{1000};
  std::string id_ = fresh_uuid();
  std::string content_;
  int lines_ = 0;
};

/// The counters are the result. Each is a median, and the last is the floor: a start of the
/// program.
void hooks(benchmark::State& state) {
  PlayedSession session;
  std::map<std::string, std::vector<double>> times;
  while (state.KeepRunning()) {
    session.tell("UserPromptSubmit", object_of({{"prompt", "Add some values"}}));
    times["prompt_ms"].push_back(session.last_ms);
    for (const std::string tool : {"Write", "Bash"}) {
      const auto [before, after] = session.edit(tool);
      times[fmt::format("before_{}_ms", tool)].push_back(before);
      times[fmt::format("after_{}_ms", tool)].push_back(after);
    }
    session.tell("PostToolUse", object_of({{"tool_name", "Read"}}));
    times["after_Read_ms"].push_back(session.last_ms);
    times["start_ms"].push_back(milliseconds_for([&] { session.project().run({"--version"}); }));
    session.project().commit();
  }
  for (const auto& [name, each] : times) state.counters[name] = median_of(each);
}

/// A line in the middle of a file that has grown by so many edits, each with its own commit.
void why(benchmark::State& state) {
  PlayedSession session;
  for (std::int64_t edit = 0; edit < state.range(0); ++edit) {
    session.edit("Write");
    session.project().commit();
  }
  const auto line = state.range(0) * 5;
  std::map<std::string, std::vector<double>> times;
  const auto time = [&times](const std::string& name, const std::function<void()>& work) {
    times[name].push_back(milliseconds_for(work));
  };
  while (state.KeepRunning()) {
    time("why_ms", [&] {
      if (session.run({"why", fmt::format("{}:{}", PlayedSession::file, line)}).find("team/") ==
          std::string::npos)
        state.SkipWithError("the line has no agent");
    });
    time("git_line_ms", [&] {
      session.project().git({"blame", fmt::format("-L{0},{0}", line), PlayedSession::file});
    });
    time("blame_ms", [&] { session.run({"blame", PlayedSession::file}); });
    time("git_file_ms", [&] { session.project().git({"blame", PlayedSession::file}); });
  }
  for (const auto& [name, each] : times) state.counters[name] = median_of(each);
}

BENCHMARK(hooks)->Iterations(50)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(why)->Arg(300)->Iterations(11)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace meshledger
