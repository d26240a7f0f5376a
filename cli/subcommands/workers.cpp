// The subcommands that the program runs for a fleet, and that no person does.

#include <stdexcept>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/demo/script.hpp"
#include "mesh/keys.hpp"
#include "runtime/local_demo.hpp"
#include "runtime/result_file.hpp"
#include "runtime/supervisor.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

int run_supervisor(const Given& given) {
  const auto words = given.all("WORKER");
  if (words.empty()) throw std::invalid_argument{"supervise needs a worker's program"};
  eventlog::Log log{given.settings.ledger(), eventlog::Access::write, mesh::indexer()};
  runtime::supervise(log, AttemptId{given.find("ATTEMPT").value_or("")},
                     {.program = words.front(), .arguments = {words.begin() + 1, words.end()}},
                     given.settings.token);
  return exit_status::success;
}

int report_done(const Settings& settings, const std::string& answer, std::string_view summary) {
  print(answer + '\n');
  if (settings.result_path) runtime::write_done(*settings.result_path, summary);
  return exit_status::success;
}

int run_local_demo(const Given& given) {
  const auto answer = runtime::local_demo_answer(read_standard_input(limits::prompt_bytes));
  return report_done(given.settings, answer, "Counted the words of the task.");
}

int run_demo_worker(const Given& given) {
  const auto summary = demo::play(read_standard_input(limits::prompt_bytes), given.settings);
  return report_done(given.settings, summary, summary);
}

}  // namespace

Subcommand subcommands::supervise() {
  return {.name = "supervise",
          .parameters = {{.name = "ATTEMPT",
                          .help = "An attempt whose lock this process inherited",
                          .takes = Parameter::Takes::exactly_one},
                         {.name = "WORKER",
                          .help = "The program and its arguments",
                          .takes = Parameter::Takes::several}},
          .run = run_supervisor};
}

Subcommand subcommands::local_demo() { return {.name = "local-demo", .run = run_local_demo}; }

Subcommand subcommands::demo_worker() { return {.name = "demo-worker", .run = run_demo_worker}; }

}  // namespace meshledger::cli
