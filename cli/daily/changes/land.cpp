#include "cli/daily/changes/summary.hpp"
#include "cli/output/console.hpp"

namespace meshledger::cli {
namespace {

int run_land(const CliArguments& args) {
  if (!args.has("WHAT"))
    throw std::invalid_argument{"name what is to land: a branch, a commit, an agent or a run"};
  Workspace workspace{args.settings, Workspace::IfAbsent::create};
  workspace.join_as_named();
  interruption();
  Followed followed{.start = workspace.log().read().end()};
  followed.landings = queue_landings(workspace, args, args.all("WHAT"));
  return see_through(workspace, followed, args.has("--json"));
}

}  // namespace

Subcommand subcommands::land() {
  std::vector<Parameter> parameters{
      {.name = "WHAT",
       .help = "Branches, commits, agents or runs, in the order in which they are to land",
       .takes = Parameter::Takes::several,
       .offers = {NameKind::branch, NameKind::agent, NameKind::fleet}}};
  std::ranges::move(landing_parameters(), std::back_inserter(parameters));
  parameters.push_back(json_flag());
  return {.name = "land",
          .summary = "Merge changes, test them, get them approved, and land them",
          .details =
              "If the policy needs people's approval, this opens the council and waits. The change "
              "then lands when the last ballot arrives, even if this command has been interrupted. "
              "With --pr it ends once the pull request is open, and `meshledger sync` records the "
              "merge. "
              "Exits 1 if a change is refused, and 2 if one cannot be judged.",
          .examples = {"meshledger land retry-uploads", "meshledger land f49e6fca --push",
                       "meshledger land retry-uploads --pr"},
          .parameters = std::move(parameters),
          .run = run_land};
}

}  // namespace meshledger::cli
