#include <stdexcept>

#include "cli/daily/budget_options.hpp"
#include "cli/daily/changes/summary.hpp"
#include "cli/daily/run/run_display.hpp"
#include "cli/output/console.hpp"
#include "cli/workspace.hpp"
#include "eventlog/follower.hpp"
#include "inspect/views/runs/results.hpp"
#include "mcp/input/input_file.hpp"
#include "mcp/tools/catalog.hpp"
#include "mesh/budgets/standing.hpp"
#include "mesh/runs/creation.hpp"
#include "platform/formats/terminal.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

/// A nested graph has no run of its own to follow.
void require_root(Workspace& workspace) {
  const auto log = workspace.log().read();
  const mesh::History history{log};
  const auto credentials = workspace.keyring().identify(history);
  if (credentials &&
      mesh::enclosing_task({.history = history, .caller = credentials->caller, .now = {}}))
    throw std::invalid_argument{
        "a goal's task cannot use `meshledger run`; add nested tasks with `meshledger call "
        "goal_mesh`"};
}

/// Until the run has ended. The first interruption cancels it, and a second ends only this process.
void wait_for_run(Workspace& workspace, const mesh::Run& run, const Descriptor& interrupt,
                  std::optional<Display>& display) {
  const auto& log = workspace.log();
  const eventlog::Follower follower{log};
  for (int heeded = interrupt.number();;) {
    follower.clear();
    workspace.dispatcher().advance();
    if (mesh::end_of(mesh::History{log.read()}, run.graph)) return;
    const auto start = Instant::clock::now();
    if (display) display->update();
    // However large the tree, drawing it takes at most a tenth of the time.
    const auto now = Instant::clock::now();
    wait_for_input({heeded},
                   now + std::max<Instant::duration>(limits::redraw_interval, (now - start) * 9));
    wait_for_input({heeded, follower.descriptor()}, now + limits::wait_tick);
    if (!wait_for_input({heeded}, now)) continue;
    heeded = -1;
    value_or_throw(workspace.executor().call(*mcp::find_tool("cancel_fleet"),
                                             object_of({{"fleet_id", run.id()}})));
  }
}

/// Also waits for the run's landing, if it has one. Returns the exit status.
int conclude(Workspace& workspace, const mesh::Run& run, const Followed& followed, bool as_json) {
  const auto& log = workspace.log();
  const auto graph = mesh::History{log.read()}.known(mesh::keys::graph(run.graph));
  Json result = inspect::result_of(mesh::History{log.read()}, run.graph);
  const std::string reason{text_in(result.at("terminalReason"))};
  const auto size = as_array(result.at("tasks")).size();
  const std::size_t needed = graph.quorum ? *graph.quorum : size;
  const auto achieved = member_at(result, {"summary", "reportedAchieved"}).get<std::size_t>();
  if (!as_json) {
    print(fmt::format("Goal {}: {} of {} reported achieved, {} required.{}\n",
                      achieved >= needed ? "achieved" : "not achieved", achieved,
                      counted(size, "task"), needed,
                      reason == name_of(GraphEnding::all_tasks_settled)
                          ? ""
                          : fmt::format(" The run ended with {}.", reason)));
    if (const auto spent = mesh::first_exhausted(
            mesh::standings_over(mesh::History{log.read()}, run.id(), log.now()));
        spent && achieved < needed)
      print(mesh::describe_exhaustion(*spent) + ".\n");
  }
  if (!followed.landings.empty()) {
    wait_for_work(workspace, followed, as_json);
    if (!as_json) print(summary_of(workspace, followed));
    add_missing_members(as_object(result), json_of(workspace, followed));
  }
  if (as_json) print_json(result);
  return achieved >= needed ? exit_status_of(log, followed) : exit_status::negative;
}

/// The same code also says that a goal has too many tasks.
bool is_for_daily_budget(const Refusal& refusal, Workspace& workspace) {
  const auto& log = workspace.log();
  const auto here = workspace.repository();
  return refusal.code == Refusal::budget_exhausted && here &&
         mesh::standing_of(mesh::History{log.read()}, Account::of(*here), log.now()).is_exhausted();
}

bool is_fault_of_file(const Refusal& refusal) {
  constexpr std::array others{Refusal::bad_token,           Refusal::machine_failure,
                              Refusal::cluster_unreachable, Refusal::outcome_unknown,
                              Refusal::replica_diverged,    Refusal::budget_unenforceable};
  return std::ranges::count(others, refusal.code) == 0;
}

/// What is to land is written in worktrees that start at the target, unless the file says
/// otherwise.
void add_options(const CliArguments& args, JsonObject& arguments) {
  check_landing_options(args);
  arguments = with_budget_options(args, std::move(arguments));
  if (const auto reviewers = args.find_number("--reviewers", 0, limits::most_reviewers))
    set_member(arguments, "review", *reviewers);
  if (!args.has("--land")) return;
  const auto target = target_for_work(args);
  add_missing_members(arguments,
                      object_of({{"isolation", Isolation::worktree}, {"base", target.base()}}));
}

int run_goal_file(const CliArguments& args) {
  const auto& tool = *mcp::find_tool("goal_mesh");
  // Before the ledger is opened, so that a malformed file does not create one.
  const mcp::InputFile file{args.find("GOAL").value_or(""), tool.input, limits::goal_file_bytes};
  auto arguments = file.arguments();
  const bool is_left_running = std::exchange(ensure_member(arguments, "background"), true) == true;

  add_options(args, arguments);

  const AuditSandbox served{args.settings};
  Workspace workspace{served.settings(), Workspace::IfAbsent::create};
  workspace.join_as_named();
  require_root(workspace);
  const auto& interrupt = interruption();
  Followed followed{.start = workspace.log().read().end()};
  const auto opened = workspace.executor().call(tool, std::move(arguments));
  if (!opened && is_for_daily_budget(opened.refusal(), workspace))
    throw CommandRefused{opened.refusal().message};
  if (!opened && !is_fault_of_file(opened.refusal()))
    throw std::runtime_error{opened.refusal().message};
  if (!opened) file.reject(opened.refusal());
  const RunId id{std::string{text_in(opened->at("run_id"))}};
  if (args.has("--land")) followed.landings = queue_landings(workspace, args, {id.str()});
  if (is_left_running) {
    print_json(*opened);
    return exit_status::success;
  }

  const auto run = mesh::Run::known(mesh::History{workspace.log().read()}, id, Reading::with_text);
  std::optional<Display> display;
  if (!args.has("--json")) display.emplace(workspace.log(), run);
  wait_for_run(workspace, run, interrupt, display);
  if (display) display->finish();
  const int status = conclude(workspace, run, followed, !display);
  while (workspace.executor().has_projection_work()) workspace.executor().project_some();
  return status;
}

}  // namespace

Subcommand subcommands::run_goal() {
  using enum Parameter::Takes;
  std::vector<Parameter> parameters{
      {.name = "GOAL",
       .help = "A .yaml or .json file with the goal and its tasks, as for the tool goal_mesh",
       .takes = exactly_one},
      {.name = "--json",
       .help = "Show no progress, and print the result as JSON",
       .takes = nothing},
      {.name = "--reviewers",
       .placeholder = "N",
       .help = "Have so many agents review each task that has no `review` of its own"},
      {.name = "--land",
       .help =
           "Start the tasks in worktrees at the target's tip, and land their work as one change",
       .takes = nothing}};
  std::ranges::move(budget_parameters(), std::back_inserter(parameters));
  std::ranges::move(landing_parameters(), std::back_inserter(parameters));
  return {
      .name = "run",
      .summary = "Run a graph of tasks from a file, and wait for the result",
      .details =
          "Exits 0 if every task reports `achieved`, or as many as the file's quorum asks for, and "
          "with --land if the work has landed. Otherwise exits 1.",
      .examples = {"meshledger run goal.yaml", "meshledger run goal.yaml --reviewers 1 --land"},
      .parameters = std::move(parameters),
      .run = run_goal_file};
}

}  // namespace meshledger::cli
