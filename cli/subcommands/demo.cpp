#include <stdexcept>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/demo/script.hpp"
#include "cli/workspace.hpp"
#include "eventlog/follower.hpp"
#include "inspect/text_views.hpp"
#include "inspect/verify/verify.hpp"
#include "mcp/catalog.hpp"
#include "mesh/fleets/fleet.hpp"

namespace meshledger::cli {
namespace {

constexpr std::size_t findings_shown = 10;

FleetId spawn_cast(mcp::Desk& desk, const runtime::Runtime& runtime) {
  JsonArray agents;
  for (const auto role : demo::roles) {
    agents.push_back(object_of({{"role", role}, {"prompt", role}, {"runtime", runtime.id}}));
  }
  const auto spawned = desk.call(*mcp::find_tool("spawn_fleet"), object_of({{"agents", agents}}));
  if (!spawned) throw std::runtime_error{spawned.refusal().message};
  return FleetId{std::string{spawned->at("fleet_id").as_string()}};
}

void wait_for_end(const eventlog::Log& log, const FleetId& fleet) {
  const eventlog::Follower follower{log};
  const auto deadline = std::chrono::steady_clock::now() + demo::patience;
  const auto is_running = [&](Position end) {
    const auto snapshot = log.read();
    return mesh::status_of(mesh::History{snapshot, end}, fleet) == FleetStatus::running;
  };
  for (auto end = log.read().end();
       is_running(end) && std::chrono::steady_clock::now() < deadline;) {
    end = follower.wait_for(end, deadline);
  }
}

bool show_verdict(const eventlog::Log& log) {
  const auto report = inspect::verify(log, findings_shown, unwatched);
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

int run(const Given& given) {
  const TemporaryFolder ledger;
  const Settings settings{.named_ledger = ledger.path(),
                          .token = {},
                          .result_path = {},
                          .program = given.settings.program};
  const runtime::Runtime scripted{.id = "demo-script",
                                  .program = settings.program,
                                  .arguments = {"demo-worker"},
                                  .uses_tools = true};
  Workspace workspace{settings, Workspace::IfAbsent::create, {scripted}};

  print("== 1. Four scripted workers, each a process with its own key, connect over MCP\n\n");
  const auto fleet = spawn_cast(workspace.desk(), scripted);
  wait_for_end(workspace.log(), fleet);
  const auto [row, agents] = workspace.store().ask(projections::fleet_detail, fleet);
  if (row) print(inspect::text_of(*row, agents));
  if (!row || row->status != FleetStatus::complete) return exit_status::negative;

  print("\n== 2. They handed work on, broadcast, and held a weighted vote with signed ballots\n\n");
  print(workspace.store().ask(inspect::timeline_text, projections::TimelineWindow{}));

  print("\n== 3. The verifier replays the log\n\n");
  const bool was_clean = show_verdict(workspace.log());

  print(
      "\n== 4. Someone turns the tester's no into a yes in SQLite, and the verifier runs "
      "again\n\n");
  forge_a_vote(ledger.path());
  const bool is_caught = !show_verdict(workspace.log());
  return was_clean && is_caught ? exit_status::success : exit_status::negative;
}

}  // namespace

Subcommand subcommands::demo() {
  return {.name = "demo",
          .summary = "Watch a fleet talk and vote in a temporary ledger, and a forgery get caught",
          .run = run};
}

}  // namespace meshledger::cli
