// `meshledger test`, from the start of its process to its end, for a test that does nothing. The
// argument is the number of files in the repository.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "platform/git/git.hpp"
#include "settings/project.hpp"

namespace meshledger {
namespace {

void commit_project_of(std::int64_t files, const Path& top, const Environment& environment) {
  constexpr std::int64_t folders = 50;
  const auto add = [&](const Path& name, const std::string& content) {
    create_directories((top / name).parent_path());
    write_file(top / name, content);
  };
  add(settings::Project::path, "tests: {unit: 'true'}");
  for (std::int64_t file = 1; file < files; ++file) {
    add(fmt::format("src/{}/{}.txt", file % folders, file),
        fmt::format("{}\n{}\n", file, std::string(2 * limits::kibibyte, 'x')));
  }
  const git::Git git{top, environment, run_to_end};
  git({"init", "--initial-branch=main"});
  git({"add", "--all"});
  git({"commit", "--message=start"});
}

void test_run(benchmark::State& state) {
  const TemporaryFolder home;
  auto environment = Environment::of_this_process().only({"PATH"});
  environment.set("HOME", home.path());
  write_file(home.path() / ".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
  commit_project_of(state.range(0), home.path() / "project", environment);

  const auto output = memory_file();
  const Invocation test{.program = MESHLEDGER_PROGRAM,
                        .arguments = {"test"},
                        .environment = environment,
                        .directory = home.path() / "project",
                        .descriptors = {output.number(), output.number(), output.number()}};
  const auto run = [&] {
    if (run_to_end(test) != 0) throw std::runtime_error{content_of(output)};
  };
  // The first run makes the ledger and its key.
  run();
  while (state.KeepRunning()) run();
}

BENCHMARK(test_run)->Arg(1000)->Iterations(30)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace meshledger
