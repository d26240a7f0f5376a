#include <stdexcept>

#include "cli/command_line.hpp"
#include "cli/output/console.hpp"
#include "cli/output/output.hpp"
#include "cli/setup/demo/extra_scenarios.hpp"
#include "cli/setup/demo/script.hpp"
#include "cli/workspace.hpp"
#include "inspect/verify/report_views.hpp"
#include "inspect/verify/verify.hpp"
#include "inspect/views/text_views.hpp"
#include "mcp/tools/catalog.hpp"
#include "platform/formats/terminal.hpp"

namespace meshledger::cli {
namespace {

constexpr std::size_t findings_shown = 10;

Json call(mcp::ToolExecutor& executor, std::string_view tool,
          std::initializer_list<JsonField> arguments) {
  const auto answer = executor.call(*mcp::find_tool(tool), object_of(arguments));
  if (!answer) throw std::runtime_error{answer.refusal().message};
  return *answer;
}

FleetId run_cast(mcp::ToolExecutor& executor) {
  JsonArray agents;
  for (const auto role : demo::roles)
    agents.emplace_back(object_of({{"role", role}, {"prompt", role}, {"runtime", "command"}}));
  const auto fleet = call(executor, "spawn_fleet", {{"agents", agents}}).at("fleet_id");
  call(executor, "collect_results",
       {{"fleet_id", fleet}, {"wait_ms", Duration{demo::timeout}.count()}});
  return FleetId{std::string{text_in(fleet)}};
}

bool show_verdict(const eventlog::Log& log) {
  const auto report = inspect::verify(log, {.most_kept = findings_shown}, ignore_progress);
  print(inspect::text_of(report));
  return report.is_clean();
}

/// Changes the projections as anyone with an SQLite client could.
void forge_a_vote(const Path& ledger) {
  constexpr const char* edit = "UPDATE votes SET approve = 1 WHERE approve = 0";
  print(fmt::format("sqlite> {};\n\n", edit));
  projections::File file{ledger, sqlite::Database::Mode::write};
  const auto lock = file.lock();
  if (file.connect(lock)) file.database().execute(edit);
}

void go_on(Workspace& workspace, const Settings& settings) {
  print("\n== 5. The tables are rebuilt from the log. A team begins a vote, and a goal is run\n\n");
  workspace.store().rebuild(ignore_progress);
  demo::run_goal(settings, demo::start_team(settings));
  workspace.store().advance_fully(ignore_progress);
  print(
      printable_lines(fmt::format("The ledger is kept in {}\nTo explore it, pass that folder as "
                                  "--ledger to `meshledger serve` or `meshledger dashboard`.",
                                  workspace.log().folder().string())));
}

int run_demo(const CliArguments& args) {
  const auto kept = args.find("--keep");
  if (kept) require_empty_folder(*kept);
  std::optional<TemporaryFolder> scratch;
  const auto ledger = kept ? absolute(Path{*kept}) : scratch.emplace().path();
  const auto& program = args.settings.program;
  const Settings settings{.environment = {{settings::command.name,
                                           to_text(JsonArray{program.string(), "demo-worker"})}},
                          .named_ledger = ledger,
                          .token = {},
                          .program = program};
  Workspace workspace{settings, Workspace::IfAbsent::create};

  print("== 1. Four scripted workers, each a process with its own key, connect over MCP\n\n");
  const auto fleet = run_cast(workspace.executor());
  const auto [row, agents] = workspace.store().ask(projections::fleet_detail, fleet);
  if (row) print(inspect::text_of(*row, agents, system_time()));
  if (!row || row->status != FleetStatus::complete) return exit_status::negative;

  print("\n== 2. They handed work on, broadcast, and held a weighted vote with signed ballots\n\n");
  print(workspace.store().ask(inspect::timeline_text, projections::TimelineWindow{}));

  print("\n== 3. The verifier replays the log\n\n");
  const bool was_clean = show_verdict(workspace.log());

  print(
      "\n== 4. Someone turns the tester's no into a yes in SQLite, and the verifier runs "
      "again\n\n");
  forge_a_vote(ledger);
  const bool is_caught = !show_verdict(workspace.log());
  if (kept) go_on(workspace, settings);
  return was_clean && is_caught ? exit_status::success : exit_status::negative;
}

}  // namespace

Subcommand subcommands::demo() {
  return {
      .name = "demo",
      .summary = "Watch a scripted fleet talk and vote, and a forged vote get caught",
      .details = "The demo uses a temporary ledger, and needs no model.",
      .parameters =
          {{.name = "--keep",
            .placeholder = "DIR",
            .help =
                "Keep the demo's ledger in this new folder, and add a run and a team to explore"}},
      .run = run_demo};
}

}  // namespace meshledger::cli
