// The subcommands that the program runs for a fleet or a run, and that no person does.

#include <iterator>
#include <span>
#include <sstream>
#include <stdexcept>
#include <thread>

#include <fmt/ranges.h>

#include "bridges/a2a/outbound/delegate.hpp"
#include "bridges/notices/notifier.hpp"
#include "cli/command_line.hpp"
#include "cli/current_log.hpp"
#include "cli/hosts/restart.hpp"
#include "cli/output/console.hpp"
#include "cli/setup/demo/extra_scenarios.hpp"
#include "cli/setup/demo/script.hpp"
#include "landing/lander.hpp"
#include "landing/remote/syncing.hpp"
#include "landing/review.hpp"
#include "mesh/core/history.hpp"
#include "mesh/landing/landing.hpp"
#include "mesh/runs/keys.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/limits.hpp"
#include "settings/worker_variables.hpp"
#include "workers/dispatch/background_dispatcher.hpp"
#include "workers/output/worker_result.hpp"
#include "workers/supervision/supervisor.hpp"
#include "workers/upgrade/preparation.hpp"

namespace meshledger::cli {
namespace {

/// Supervisors of 0.1.0 start the next ones from the program's path, before they have all ended.
eventlog::Log log_once_upgradable(const Path& ledger) {
  while (true) {
    try {
      return log_to_write(ledger);
    } catch (const workers::UpgradeBlocked&) {
      std::this_thread::sleep_for(limits::wait_tick);
    }
  }
}

int run_supervisor(const CliArguments& args) {
  const AttemptId attempt{args.find("ATTEMPT").value_or("")};
  const auto settings = args.settings.as_worker(attempt);
  auto log = log_once_upgradable(settings.ledger());
  const workers::WorkerSettings worker_settings{settings.environment, settings.program};
  workers::supervise(
      log, attempt, worker_settings,
      std::bind_front(landing::review_work, std::ref(log), std::cref(worker_settings)), warn);
  return exit_status::success;
}

int run_lander(const CliArguments& args) {
  constexpr int queue_lock = 3;
  auto log = log_to_write(args.settings.ledger());
  const auto member = mesh::History{log.read()}.last(
      mesh::keys::landing(LandingId{args.find("LANDING").value_or("")}));
  if (!member) throw std::invalid_argument{"there is no such landing"};
  landing::work_through_queue(log, *member, Descriptor{queue_lock}, args.settings.program, warn);
  return exit_status::success;
}

int run_ballot_fetcher(const CliArguments& args) {
  auto log = log_to_write(args.settings.ledger());
  landing::fetch_awaited_ballots(log, {log, args.settings.program, warn}, warn);
  return exit_status::success;
}

int run_delegate(const CliArguments& args) {
  const auto& settings = args.settings;
  auto log = log_once_upgradable(settings.ledger());
  const auto key = mesh::keys::delegation(
      TaskId{args.find("TASK").value_or("")},
      from_decimal<std::uint32_t>(args.find("ATTEMPT").value_or("")).value_or(0));
  const auto delegation = mesh::History{log.read()}.last(key);
  if (!delegation) throw std::invalid_argument{"there is no such delegation"};
  a2a::delegate(log, {log, settings.program, warn}, settings.environment, *delegation);
  return exit_status::success;
}

int run_steward(const CliArguments& args) {
  auto log = log_to_write(args.settings.ledger());
  workers::run_background_dispatcher(log, {log, args.settings.program, warn});
  return exit_status::success;
}

int run_notifier(const CliArguments& args) {
  constexpr int lock = 3;
  notices::run_notifier(notices::Folder{args.settings.ledger()}, Descriptor{lock},
                        args.settings.program);
  return exit_status::success;
}

int report_done(const Settings& settings, const std::string& answer, std::string_view summary) {
  print(answer + '\n');
  if (const auto file = settings.environment.find(variables::result_path))
    workers::write_done(*file, summary);
  return exit_status::success;
}

int run_local_demo(const CliArguments& args) {
  constexpr std::size_t quoted_words = 8;
  const auto prompt = read_standard_input(limits::line_bytes);
  std::istringstream stream{prompt};
  const std::vector words(std::istream_iterator<std::string>{stream}, {});
  const auto opening = std::span{words}.first(std::min(words.size(), quoted_words));
  const auto answer = to_text(object_of({
      {"worker", "local-demo"},
      {"model", nullptr},
      {"note", "No model ran. This demo worker only counted the words of the task."},
      {"task_received", prompt},
      {"result",
       fmt::format("{}, beginning: {}", counted(words.size(), "word"), fmt::join(opening, " "))},
  }));
  return report_done(args.settings, answer, "Counted the words of the task.");
}

int run_demo_worker(const CliArguments& args) {
  const auto prompt = read_standard_input(limits::prompt_bytes);
  auto answer = demo::play_task(prompt, args.settings);
  if (!answer) answer = demo::play_author(prompt, args.settings);
  return report_done(args.settings, *answer, answer->substr(0, answer->find('\n')));
}

}  // namespace

Subcommand subcommands::supervise() {
  return {.name = "supervise",
          .parameters = {{.name = "ATTEMPT",
                          .help = "An attempt whose lock this process inherited",
                          .takes = Parameter::Takes::exactly_one}},
          .run = restarting_after_upgrade<run_supervisor>};
}

Subcommand subcommands::delegate() {
  constexpr auto one = Parameter::Takes::exactly_one;
  return {.name = "delegate",
          .parameters = {{.name = "TASK", .help = "A task for a remote agent", .takes = one},
                         {.name = "ATTEMPT",
                          .help = "The number of the attempt whose lock this process inherited",
                          .takes = one}},
          .run = restarting_after_upgrade<run_delegate>};
}

Subcommand subcommands::lander() {
  return {.name = "lander",
          .parameters = {{.name = "LANDING",
                          .help = "A landing in the queue whose lock this process inherited",
                          .takes = Parameter::Takes::exactly_one}},
          .run = run_lander};
}

Subcommand subcommands::ballot_fetcher() {
  return {.name = "ballot-fetcher", .run = restarting_after_upgrade<run_ballot_fetcher>};
}

Subcommand subcommands::steward() {
  return {.name = "steward", .run = restarting_after_upgrade<run_steward>};
}

Subcommand subcommands::notifier() { return {.name = "notifier", .run = run_notifier}; }

Subcommand subcommands::local_demo() { return {.name = "local-demo", .run = run_local_demo}; }

Subcommand subcommands::demo_worker() { return {.name = "demo-worker", .run = run_demo_worker}; }

}  // namespace meshledger::cli
