#include "cli/command_line.hpp"
#include "cli/daily/wording.hpp"
#include "cli/output/console.hpp"
#include "cli/subject.hpp"
#include "landing/discard.hpp"
#include "landing/results.hpp"
#include "mesh/fleets/fleet.hpp"
#include "mesh/runs/task.hpp"
#include "platform/formats/terminal.hpp"
#include "projections/queries/landings.hpp"

namespace meshledger::cli {
namespace {

JsonObject cancellation_of(const mesh::History& history, const Subject& subject) {
  const auto& [kind, id] = subject;
  if (kind == NameKind::task)
    return object_of(
        {{"fleet_id", history.known(mesh::keys::task(TaskId{id})).run}, {"task_id", id}});
  if (kind == NameKind::agent)
    return object_of({{"fleet_id", mesh::fleet_of(history, AgentId{id})}, {"agent_id", id}});
  return object_of({{"fleet_id", id}});
}

bool is_under_way(const mesh::History& history, const Subject& subject) {
  const auto& [kind, id] = subject;
  if (kind == NameKind::task) return !mesh::has_ended(mesh::phase_of(history, TaskId{id}));
  if (kind == NameKind::agent) return mesh::is_live(mesh::status_of(history, AgentId{id}));
  return mesh::status_of(history, FleetId{id}) == FleetStatus::running &&
         !mesh::is_named(history, FleetId{id});
}

/// Those of this worker, of this run, or of this fleet's workers.
std::vector<LandingId> landings_waiting_with(const mesh::Present& present, const std::string& id) {
  std::vector<LandingId> landings;
  for (const auto& landing : mesh::live_landings(present)) {
    if (mesh::source_of(landing.terms) == id ||
        projections::home_of(present, landing.terms).str() == id)
      landings.push_back(landing.id());
  }
  return landings;
}

void withdraw_all(Workspace& workspace, const std::vector<LandingId>& landings) {
  for (const auto& id : landings) {
    if (const auto refusal = landing::withdraw(
            workspace.log(), workspace.worker_settings().environment, workspace.caller(), id))
      throw CommandRefused{refusal->message};
  }
}

/// What came of stopping the work, in sentences that each follow a space. Nothing if none was under
/// way.
std::optional<std::string> stop_work(Workspace& workspace, const Subject& subject,
                                     JsonObject& reply) {
  const auto arguments = cancellation_of(mesh::History{workspace.log().read()}, subject);
  const bool was_under_way = is_under_way(mesh::History{workspace.log().read()}, subject);
  reply = workspace.call("cancel_fleet", arguments);
  const auto stopped = items_in(member_of(reply, "cancelled")).size();
  if (!was_under_way && stopped == 0) return std::nullopt;
  auto text = stopped > 0 ? fmt::format(" That stopped {}.", counted(stopped, "worker")) : "";
  if (const auto left = integer_in(member_of(reply, "still_running")).value_or(0); left > 0)
    text += fmt::format(" {} of them have yet to end.", left);
  if (subject.kind != NameKind::task) return text;
  const auto log = workspace.log().read();
  const mesh::History history{log};
  const auto task = mesh::Task::known(history, TaskId{subject.id});
  if (!task.is_of_goal() && !task.has_failed() && history.has(mesh::keys::dependents(task.id())))
    text += " The tasks that depend on it may now start.";
  return text;
}

int run_cancel(const CliArguments& args) {
  Workspace workspace{args.settings, Workspace::IfAbsent::refuse};
  workspace.join_as_named();
  const auto word = args.find("WHAT").value_or("");
  const auto landing = landing_named(mesh::History{workspace.log().read()}, word);
  const auto subject = landing ? std::nullopt : std::optional{work_named(workspace, word)};
  std::vector<LandingId> withdrawn;
  if (subject)
    withdrawn = landings_waiting_with(mesh::Present{workspace.log().read()}, subject->id);
  if (landing && !mesh::has_ended(landing->stage())) withdrawn = {landing->id()};
  // An agent may stop its workers, whose landings are then refused, but it withdraws none.
  if (workspace.caller().actor.is_authenticated() && subject &&
      is_under_way(mesh::History{workspace.log().read()}, *subject))
    withdrawn.clear();
  withdraw_all(workspace, withdrawn);

  auto reply = object_of({{"ok", true}});
  auto outcome = subject ? stop_work(workspace, *subject, reply) : std::nullopt;
  if (args.has("--json")) {
    print_json(object_of({{"withdrawn_landings", withdrawn}}, std::move(reply)));
    return exit_status::success;
  }
  if (!withdrawn.empty()) {
    outcome = outcome.value_or("") + " It has left the landing queue." +
              landing::pull_requests_left_by(mesh::History{workspace.log().read()}, withdrawn);
  }
  print(Style{args.settings.environment, workspace.log().now()}.wrapped(
      outcome ? fmt::format("Cancelled {}.{}", word, *outcome)
              : fmt::format("Nothing of {} was under way.", word)));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::cancel() {
  return {.name = "cancel",
          .summary = "Stop a worker, a fleet, a run or a task",
          .details =
              "The workers that they started stop too, and their work leaves the landing queue. "
              "What they have written stays in their "
              "worktrees, and `meshledger retry` sets them going again.",
          .examples = {"meshledger cancel fix-the-login-test"},
          .parameters = {work_parameter(), json_flag()},
          .run = run_cancel};
}

}  // namespace meshledger::cli
