#include <set>

#include "cli/daily/budget_options.hpp"
#include "cli/daily/changes/worker_options.hpp"
#include "cli/daily/show/sheets.hpp"
#include "cli/daily/wording.hpp"
#include "cli/output/console.hpp"
#include "platform/formats/terminal.hpp"
#include "platform/formats/unicode.hpp"
#include "schema/limits.hpp"

namespace meshledger::cli {
namespace {

std::vector<std::string> prompts_in(const CliArguments& args) {
  auto prompts = args.all("PROMPT");
  if (prompts.empty()) throw std::invalid_argument{"give a prompt for each worker"};
  if (prompts.size() > 1 && std::ranges::all_of(prompts, is_visible_ascii)) {
    throw std::invalid_argument{
        fmt::format("that would start {} workers with a word each; put quotes around each prompt",
                    prompts.size())};
  }
  for (auto& prompt : prompts) prompt = typed_text(prompt, "a prompt");
  return prompts;
}

/// Workers that write get a worktree each, so that they spoil neither each other's work nor yours.
JsonArray workers_for(const std::vector<std::string>& prompts, const CliArguments& args,
                      bool is_in_repository) {
  const bool writes = !args.has("--read-only");
  if (writes && !is_in_repository) {
    throw std::invalid_argument{
        "a worker that writes needs a git repository for its worktree; run this in one, or give "
        "--read-only"};
  }
  const auto options = object_of({{"access", writes ? FileAccess::write : FileAccess::read},
                                  {"isolation", writes ? Isolation::worktree : Isolation::none},
                                  {"base", args.find("--base")}},
                                 worker_options_in(args));
  JsonArray workers;
  std::multiset<std::string> roles;
  for (const auto& prompt : prompts) {
    auto role = args.find("--name").value_or(role_for(prompt));
    roles.insert(role);
    if (const auto count = roles.count(role); count > 1) role += fmt::format("-{}", count);
    workers.emplace_back(object_of({{"role", role}, {"prompt", prompt}}, options));
  }
  return workers;
}

std::string announcement_of(const Style& style, const JsonArray& workers, const Json& spawned) {
  const auto fleet = short_form(text_at(spawned, "fleet_id"));
  std::vector<Row> rows;
  for (const auto& id : items_in(member_of(spawned, "agent_ids")))
    rows.push_back(
        {{short_form(text_in(id)), Tone::faint}, text_at(workers.at(rows.size()), "role")});
  return fmt::format("Started {} in fleet {}:\n{}", counted(rows.size(), "worker"), fleet,
                     style.table(rows, "  "));
}

/// Returns the results once no worker is left.
Json await_results(Workspace& workspace, const FleetId& fleet) {
  for (;;) {
    Json results =
        workspace.call("collect_results", object_of({{"fleet_id", fleet},
                                                     {"wait_ms", limits::longest_wait.count()},
                                                     {"verbosity", "full"}}));
    if (member_of(results, "still_running") == 0) return results;
  }
}

int run_spawn(const CliArguments& args) {
  const auto prompts = prompts_in(args);
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  workspace.join_as_named();
  const auto workers = workers_for(prompts, args, workspace.repository().has_value());
  require_runtime(workspace, args);
  const Json spawned =
      workspace.call("spawn_fleet", with_budget_options(args, object_of({{"agents", workers}})));
  const FleetId fleet{text_at(spawned, "fleet_id")};
  const auto style = [&] { return Style{args.settings.environment, workspace.log().now()}; };
  const bool as_json = args.has("--json");
  if (!as_json) print(announcement_of(style(), workers, spawned));
  if (!args.has("--wait")) {
    as_json ? print_json(spawned)
            : print("To see how they do:\n" + style().command("status", "  "));
    return exit_status::success;
  }
  const auto results = await_results(workspace, fleet);
  as_json ? print_json(results)
          : print('\n' + fleet_sheet(workspace, style(), fleet).text(style()));
  return member_of(results, "delivered") == workers.size() ? exit_status::success
                                                           : exit_status::negative;
}

}  // namespace

Subcommand subcommands::spawn() {
  constexpr auto flag = Parameter::Takes::nothing;
  std::vector<Parameter> parameters{
      {.name = "PROMPT",
       .help = "A task for each worker, in quotes, or - to read one from standard input",
       .takes = Parameter::Takes::several},
      {.name = "--name", .placeholder = "NAME", .help = "By default the prompt's first words"},
      {.name = "--read-only",
       .help = "Let the workers read this folder, and not write",
       .takes = flag},
      {.name = "--base",
       .placeholder = "REV",
       .help = "Where their worktrees start. By default HEAD",
       .offers = {NameKind::branch}},
      {.name = "--wait", .help = "Wait for them, and exit 1 if any fails", .takes = flag}};
  std::ranges::move(worker_parameters(), std::back_inserter(parameters));
  parameters.push_back(json_flag());
  return {.name = "spawn",
          .summary = "Start a worker for each prompt, in the background",
          .details =
              "Each works in a worktree of its own, and its work is tested. `meshledger land` then "
              "brings it to the target. They go on if the terminal is closed.",
          .examples = {R"(meshledger spawn "Fix the login test" "Document the API")"},
          .parameters = std::move(parameters),
          .run = run_spawn};
}

}  // namespace meshledger::cli
