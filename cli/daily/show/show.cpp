#include "cli/approvals/remote/remote_ledger.hpp"
#include "cli/daily/show/sheets.hpp"
#include "cli/output/console.hpp"
#include "cli/repository_scope.hpp"
#include "cli/subject.hpp"
#include "landing/sources.hpp"

namespace meshledger::cli {
namespace {

Parameter shown_parameter() {
  return {.name = "WHAT",
          .help = "An agent, fleet, run, task, council, message or commit, by name or short id",
          .takes = Parameter::Takes::exactly_one,
          .offers = {NameKind::task, NameKind::agent, NameKind::fleet, NameKind::council,
                     NameKind::message, NameKind::branch}};
}

std::optional<git::CommitId> commit_called(Workspace& workspace, const std::string& word) {
  if (!workspace.repository()) return std::nullopt;
  const git::Refs refs{std::filesystem::current_path(), workspace.worker_settings().environment};
  return landing::Revision::of(refs, word).commit;
}

/// Messages are sought last, since their short ids have no index.
Sheet sheet_for(Workspace& workspace, const Style& style, const std::string& word) {
  const auto landing = landing_named(mesh::History{workspace.log().read()}, word);
  if (landing) {
    require_in_scope(workspace, landing->terms.repository);
    return landing_sheet(workspace, style, landing->id());
  }
  auto subject = find_subject(workspace, word, work_parameter().offers);
  if (!subject) {
    if (const auto commit = commit_called(workspace, word)) {
      if (const auto repository = workspace.repository()) require_in_scope(workspace, *repository);
      return commit_sheet(workspace, *commit);
    }
    subject = subject_named(workspace, word, shown_parameter().offers);
  }
  const auto& [kind, id] = *subject;
  if (kind == NameKind::agent) return agent_sheet(workspace, style, AgentId{id});
  if (kind == NameKind::fleet) return fleet_sheet(workspace, style, FleetId{id});
  if (kind == NameKind::task) return task_sheet(workspace, style, TaskId{id});
  return message_sheet(workspace, style, MessageId{id});
}

int run_show(const CliArguments& args) {
  if (!own_ledger_of(args) && pushed_target_in(args).ledger_key()) {
    throw std::invalid_argument{
        "this repository's ledger is on another machine; here `meshledger diff ID` shows a "
        "proposal, and `meshledger gate --commit REV` a commit's tests and approvals"};
  }
  Workspace workspace{args.settings, Workspace::IfAbsent::use_an_empty_one};
  workspace.join_as_named();
  const Style style{args.settings.environment, workspace.log().now()};
  const auto sheet = sheet_for(workspace, style, args.find("WHAT").value_or(""));
  args.has("--json") ? print_json(sheet.json()) : print(sheet.text(style));
  return exit_status::success;
}

}  // namespace

Subcommand subcommands::show() {
  return {.name = "show",
          .summary = "Show an agent, run, task, council, message or commit",
          .details =
              "It gives the thing's state, its history and the commands that apply to it. For a "
              "commit that is who wrote it, its tests, its approvals and its landing.",
          .examples = {"meshledger show team/alice", "meshledger show HEAD"},
          .parameters = {shown_parameter(), json_flag()},
          .run = run_show};
}

}  // namespace meshledger::cli
